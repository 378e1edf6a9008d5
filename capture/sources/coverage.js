// Runs in each document while coverage is taken. What the browser knows of a document's code goes
// with the document, so this holds it in the debugger until tabcap has asked.
if (location.href !== "about:blank") {
  addEventListener("beforeunload", function tabcapHoldDocument() {
    // eslint-disable-next-line no-debugger
    debugger;
  });
}
//# sourceURL=tabcap://coverage.js
