/** Options for a test that `make test` has no time for: `test("...", SLOW, ...)`. */
export const SLOW = { skip: !process.env.TEST_ALL && "make test-all runs it" };
