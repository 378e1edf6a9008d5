// Replaces parts of the browser's API, and keeps their names, lengths and property attributes.

/**
 * Does nothing where the browser has no such method.
 * @param {any} owner
 * @param {string} name
 * @param {(native: Function, self: any, values: any[]) => unknown} call
 */
export function patchMethod(owner, name, call) {
  if (typeof owner?.[name] === "function") owner[name] = new Proxy(owner[name], { apply: call });
}

/**
 * @param {any} owner
 * @param {string} name
 * @param {(made: any) => void} notice gets each new object
 */
export function watchConstructor(owner, name, notice) {
  if (!owner[name]) return;
  owner[name] = new Proxy(owner[name], {
    construct(native, values, newTarget) {
      const made = Reflect.construct(native, values, newTarget);
      notice(made);
      return made;
    },
  });
}

/**
 * @typedef {{ get(self: any): any, set(self: any, value: any): void }} Accessor
 * @param {object} prototype
 * @param {string} name
 * @returns {Accessor} the property as it is now
 */
export function accessorOf(prototype, name) {
  const { get, set } = Object.getOwnPropertyDescriptor(prototype, name) ?? {};
  return { get: (self) => get?.call(self), set: (self, value) => set?.call(self, value) };
}

/**
 * @param {object} prototype
 * @param {string} name
 * @param {Partial<Accessor>} accessor
 */
export function patchAccessor(prototype, name, { get, set }) {
  Object.defineProperty(prototype, name, {
    ...(get && {
      get() {
        return get(this);
      },
    }),
    ...(set && {
      set(value) {
        set(this, value);
      },
    }),
  });
}

/**
 * Objects to visit on each step, which may be collected all the same.
 * @template {object} T
 */
export class WeakList {
  /** @type {Set<WeakRef<T>>} */
  #references = new Set();
  #members = new WeakSet();

  /** @param {T} item */
  add(item) {
    if (!this.#members.has(item)) this.#references.add(new WeakRef(item));
    this.#members.add(item);
  }

  *[Symbol.iterator]() {
    for (const reference of this.#references) {
      const item = reference.deref();
      if (item) yield item;
      else this.#references.delete(reference);
    }
  }
}
