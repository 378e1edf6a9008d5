// What time it is in this document or worker, and every way to ask.
import { patchAccessor, patchMethod } from "./patch.js";
import { real, scope } from "./real_time.js";

// A loop that waits for the time to change would never end. So after this many readings of one
// moment each adds a microsecond, which is taken back when the clock moves.
const READINGS_OF_A_MOMENT = 20000;

export const time = {
  /** @returns {number} the page's clock when this document or worker began, as realms.c says */
  get birthMs() {
    return scope[Symbol.for("tabcap.birthMs")] ?? 0;
  },
  /** Since then: what performance.now() says. */
  nowMs: 0,
};
let readings = 0;

/** @param {number} nowMs */
export function moveTime(nowMs) {
  time.nowMs = Math.max(time.nowMs, nowMs);
  readings = 0;
}

const readTime = () => time.nowMs + Math.max(0, ++readings - READINGS_OF_A_MOMENT) / 1000;

/** @param {() => number} dateNow */
function installDate(dateNow) {
  const now = new Proxy(real.Date.now, { apply: dateNow });
  // What the page sets on Date goes to the stand-in, so that `real.Date.now` stays real.
  const standIn = real.Date.bind(null);
  Object.defineProperties(standIn, Object.getOwnPropertyDescriptors(real.Date));
  standIn.now = now;
  scope.Date = real.Date.prototype.constructor = new Proxy(standIn, {
    apply: () => String(new real.Date(dateNow())),
    construct: (_, values, newTarget) =>
      Reflect.construct(real.Date, values.length ? values : [dateNow()], newTarget),
  });

  const formats = Intl.DateTimeFormat.prototype;
  const boundFormat = Object.getOwnPropertyDescriptor(formats, "format")?.get;
  patchAccessor(formats, "format", {
    get(self) {
      const format = boundFormat?.call(self);
      return (/** @type {unknown} */ date = dateNow()) => format(date);
    },
  });
  patchMethod(formats, "formatToParts", (native, self, [date = dateNow()]) =>
    native.call(self, date),
  );
}

/** @param {() => number} dateNow */
function installTemporal(dateNow) {
  if (!scope.Temporal) return;
  const { Now, Instant } = scope.Temporal;
  Now.instant = () => Instant.fromEpochMilliseconds(dateNow());
  Now.zonedDateTimeISO = (zone = Now.timeZoneId()) => Now.instant().toZonedDateTimeISO(zone);
  for (const kind of ["DateTime", "Date", "Time"]) {
    Now[`plain${kind}ISO`] = (/** @type {unknown} */ zone) =>
      Now.zonedDateTimeISO(zone)[`toPlain${kind}`]();
  }
}

/**
 * The browser holds a cookie's date against the real one.
 * @param {() => number} dateNow
 */
function installCookieDates(dateNow) {
  const setCookie = Object.getOwnPropertyDescriptor(Document.prototype, "cookie")?.set;
  /** @type {(whole: string, name: string, date: string) => string} */
  const shift = (whole, name, date) => {
    const shifted = new real.Date(real.Date.parse(date) - dateNow() + real.Date.now());
    return isNaN(shifted.getTime()) ? whole : name + shifted.toUTCString();
  };
  patchAccessor(Document.prototype, "cookie", {
    set: (self, text) => setCookie?.call(self, `${text}`.replace(/(;\s*expires=)([^;]+)/i, shift)),
  });
}

/** @param {number} epochMs the date at which the page's clock began */
export function installTime(epochMs) {
  const dateNow = () => Math.floor(epochMs + time.birthMs + readTime() + 1e-4);
  installDate(dateNow);
  installTemporal(dateNow);
  if (scope.Document) installCookieDates(dateNow);

  patchMethod(Performance.prototype, "now", readTime);
  patchAccessor(Performance.prototype, "timeOrigin", { get: () => epochMs + time.birthMs });

  /** @type {WeakMap<Event, number>} */
  const stamps = new WeakMap();
  patchAccessor(Event.prototype, "timeStamp", {
    get: (event) => stamps.get(event) ?? stamps.set(event, time.nowMs).get(event),
  });
}
