export function median(values) {
  const sorted = [...values].sort((a, b) => a - b);
  const middle = (sorted.length - 1) / 2;
  return (sorted[Math.floor(middle)] + sorted[Math.ceil(middle)]) / 2;
}

/** The least and the most, of more values than a spread call can take. */
export function range(values) {
  return {
    min: values.reduce((a, b) => Math.min(a, b)),
    max: values.reduce((a, b) => Math.max(a, b)),
  };
}

/** Rounds to a number of decimals, a tie to the even neighbour so that ties add no bias. */
export function round(value, decimals = 0) {
  const scale = 10 ** decimals;
  const scaled = value * scale;
  const isTie = Math.abs(scaled % 1) === 0.5;
  return (isTie ? 2 * Math.round(scaled / 2) : Math.round(scaled)) / scale;
}
