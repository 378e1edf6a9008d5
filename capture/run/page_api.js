// The `page` that scripts import: a method for each verb, which verbs.c checks and runs.
(() => {
  const KEY = Symbol.for("tabcap.page");
  const scope = /** @type {any} */ (globalThis);

  /** @type {(value: unknown) => boolean} */
  const isOptions = (value) => typeof value === "object" && value !== null && !Array.isArray(value);

  /** @type {(type: string, operand: unknown) => unknown} */
  function spell(type, operand) {
    if (typeof operand === "function") return `(${operand})()`;
    return type === "chain" && Array.isArray(operand) ? JSON.stringify(operand) : operand;
  }

  /**
   * @param {(method: string, params: object) => Promise<any>} call
   * @param {string} type
   */
  const method =
    (call, type) =>
    async (/** @type {unknown[]} */ ...values) => {
      const options = Object.assign({}, ...values.filter(isOptions));
      const operands = values
        .filter((value) => value !== undefined && !isOptions(value))
        .flatMap((value) => spell(type, value));
      const result = await call(`page.${type}`, { ...options, operands, type });
      return "value" in result ? result.value : result;
    };

  /** @type {(call: (method: string, params: object) => Promise<any>) => object} */
  const makePage = (call) =>
    new Proxy(
      {},
      {
        // Awaiting or logging the object must not look like a call.
        get: (plain, name) =>
          typeof name === "symbol" || name in plain || name === "then" || name === "toJSON"
            ? Reflect.get(plain, name)
            : method(call, name),
      },
    );

  if (!scope[KEY]) Object.defineProperty(scope, KEY, { value: makePage });
})();
//# sourceURL=tabcap://page_api.js
