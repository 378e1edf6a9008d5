// Keeps from the page the events that a screenshot's scrolling causes (sources/scroll_capture.h). It
// has to be the first listener, since menus and tooltips close on a capturing one of their own.
(() => {
  let held = false;
  addEventListener("tabcap-hold-scroll", () => (held = true));
  addEventListener("tabcap-release-scroll", () => (held = false));
  for (const type of ["scroll", "scrollend", "mouseover", "mouseout", "pointerover", "pointerout"])
    addEventListener(type, (event) => held && event.stopImmediatePropagation(), true);
})();
//# sourceURL=tabcap://scroll_guard.js
