// Adds items to the local storage of the document's origin, and returns all that it then holds.
// Both go as JSON text, which keeps strings that are not well-formed Unicode.
(function (/** @type {string} */ origin, /** @type {string} */ itemsJson) {
  if (location.origin !== origin) throw new Error("the window is on another origin");
  for (const { name, value } of JSON.parse(itemsJson)) localStorage.setItem(name, value);
  const names = Array.from({ length: localStorage.length }, (_, i) => localStorage.key(i) ?? "");
  return JSON.stringify(names.sort().map((name) => ({ name, value: localStorage.getItem(name) })));
});
