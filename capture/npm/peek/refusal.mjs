/** A failure that the caller is told of, with the HTTP status that fits it. */
export class Refusal extends Error {
  /**
   * @param {number} status
   * @param {string} message
   */
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

export const BAD_REQUEST = 400;
export const FORBIDDEN = 403;
export const NOT_FOUND = 404;
export const WRONG_METHOD = 405;
export const SEVERAL_TABS = 409;
export const TOO_LARGE = 413;
export const FAILED_IN_PAGE = 422;
export const NO_TAB = 503;
export const NO_ANSWER = 504;
