// Loaded into Next's dev server, which would otherwise ask the internet for its latest version.
const { fetch } = globalThis;

globalThis.fetch = async (input, options) => {
  const { hostname } = new URL(input.url ?? input);
  if (!["localhost", "127.0.0.1"].includes(hostname)) throw new Error(`${hostname} is not local`);
  return fetch(input, options);
};
