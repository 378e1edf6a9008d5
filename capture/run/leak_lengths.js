// A heap snapshot shows no entries that are plain numbers, and no collection's length. This follows
// the lengths of one context's arrays, maps and sets, and holds them only weakly.
(() => {
  const MOST_REPORTED = 100;
  const sizeGetter = (/** @type {object} */ prototype) =>
    /** @type {() => number} */ (Object.getOwnPropertyDescriptor(prototype, "size")?.get);
  const [sizeOfMap, sizeOfSet] = [sizeGetter(Map.prototype), sizeGetter(Set.prototype)];

  /** @param {object} collection */
  function lengthOf(collection) {
    try {
      if (Array.isArray(collection)) return collection.length;
      return (collection instanceof Map ? sizeOfMap : sizeOfSet).call(collection);
    } catch {
      // It only inherits from a collection's prototype.
      return 0;
    }
  }

  /** @type {{ collection: WeakRef<object>, first: number, latest: number }[]} */
  let followed = [];

  return {
    /** @param {object[]} collections */
    follow(collections) {
      for (const collection of collections) {
        const first = lengthOf(collection);
        if (first > 0) followed.push({ collection: new WeakRef(collection), first, latest: first });
      }
    },

    /** @param {boolean} onlyGrowing whether to forget those that have not grown since last time */
    measure(onlyGrowing) {
      followed = followed.filter((entry) => {
        const collection = entry.collection.deref();
        const before = entry.latest;
        entry.latest = collection ? lengthOf(collection) : 0;
        return entry.latest > before || !onlyGrowing;
      });
    },

    /** Those that grew most. The others are forgotten. */
    lengths() {
      followed.sort((a, b) => b.latest - b.first - (a.latest - a.first));
      followed = followed.slice(0, MOST_REPORTED);
      return followed.map(({ first, latest }) => ({ first, latest }));
    },

    /** @param {number} index */
    collection: (index) => followed[index].collection.deref(),
  };
})();
//# sourceURL=tabcap://leak_lengths.js
