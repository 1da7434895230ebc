// Functions of arrays.

const computeSum = (values) => values.reduce((sum, value) => sum + value, 0);
const computeMean = (values) => computeSum(values) / values.length;
const computeExtent = (values) =>
  values.reduce(([low, high], x) => [Math.min(low, x), Math.max(high, x)], [Infinity, -Infinity]);
const computeMax = (values) => computeExtent(values)[1];

const sortDescending = (items, getKey) => [...items].sort((a, b) => getKey(b) - getKey(a));

// The arrays below may have millions of values, for which loops are many times faster than methods.

function createRange(length) {
  const indices = new Uint32Array(length);
  for (let i = 0; i < length; i++) indices[i] = i;
  return indices;
}

/** Return `newCodes[code]` for each of `codes`. */
function mapCodes(codes, newCodes) {
  const result = new Uint32Array(codes.length);
  for (let i = 0; i < codes.length; i++) result[i] = newCodes[codes[i]];
  return result;
}

/** Return the start of each segment of these `lengths`, followed by the end of the last. */
function computeOffsets(lengths) {
  const offsets = new Uint32Array(lengths.length + 1);
  lengths.forEach((length, index) => (offsets[index + 1] = offsets[index] + length));
  return offsets;
}

/** Return the values of a Uint32Array that pass `isIncluded`. */
function filterIndices(indices, isIncluded) {
  const result = new Uint32Array(indices.length);
  let count = 0;
  for (let i = 0; i < indices.length; i++) if (isIncluded(indices[i])) result[count++] = indices[i];
  return result.subarray(0, count);
}

/** Cache `compute` by its 1 argument. */
function memoize(compute) {
  const cache = new Map();
  return (key) => (cache.has(key) ? cache : cache.set(key, compute(key))).get(key);
}
