// The run's count table and facets. A record is a held post or, from `run.heldCount` on, a set of
// posts with the same values. A code is the index of a value plus 1, or 0 if there is none.

const SENTIMENTS = ["negative", "neutral", "positive"];

let run;

async function loadRun() {
  run = await loadBlock("run");
  run.weights = await loadBlock("weight");
  run.records = createRange(run.weights.length);
  run.heldCount = run.chunkEnds.at(-1) ?? 0;
  run.countedCount = countPosts(run.records);
  run.dayCodes = run.days.length ? await loadBlock("day") : null;
  run.facets = await Promise.all(run.facets.map(loadFacet));
  run.calendars = run.facets.filter((facet) => facet.kind === "time");
  run.categories = run.facets.filter((facet) => facet.kind !== "time");
  run.languageFacet = run.facets.find((facet) => facet.kind === "language");
  run.sentimentFacet = run.hasSentiment && {
    key: "sentiment",
    kind: "sentiment",
    title: "Sentiment",
    values: SENTIMENTS,
    codes: await loadBlock("sentiment"),
  };
  run.filterFacets = [...run.categories, run.sentimentFacet].filter(Boolean);
}

async function loadFacet(facet, index) {
  if (facet.kind === "time") return { ...facet, index, title: capitalize(facet.name) };
  const isLanguage = facet.kind === "language";
  const isAmbiguous = facet.name.toLowerCase() === "sentiment";
  return {
    ...facet,
    index,
    key: isLanguage ? "language" : `column:${facet.name}`,
    title: isLanguage ? "Language" : isAmbiguous ? `${facet.name} (column)` : facet.name,
    codes: await loadBlock(`facet-${index}`),
  };
}

function formatFacetValue(facet, value) {
  if (facet.kind === "time")
    return `${facet.name === "week" ? "Week of " : ""}${formatDate(value)}`;
  if (facet.kind === "column") return truncateText(value, 80);
  return facet.kind === "language" ? getLanguageName(value) : capitalize(value);
}

/** Return the number of posts in `records`. */
function countPosts(records) {
  let count = 0;
  for (let i = 0; i < records.length; i++) count += run.weights[records[i]];
  return count;
}

/** Return the number of posts in `records` with each of `valueCount` values. */
function countByValue(records, codes, valueCount) {
  const counts = new Uint32Array(valueCount + 1);
  for (let i = 0; i < records.length; i++) counts[codes[records[i]]] += run.weights[records[i]];
  return Array.from(counts.subarray(1));
}

const countByFacet = (records, facet) =>
  countByValue(records, getCodes(facet), facet.values.length);
const getCodes = (facet) => facet.codes ?? getPeriodCodes(facet);
const selectHeld = (records) => filterIndices(records, (record) => record < run.heldCount);

/** Return the records of `records` that have each of `valueCount` values. */
function groupByValue(records, codes, valueCount) {
  const lengths = new Uint32Array(valueCount + 1);
  for (let i = 0; i < records.length; i++) lengths[codes[records[i]]]++;
  const [offsets, sorted] = [computeOffsets(lengths), new Uint32Array(records.length)];
  const positions = offsets.slice();
  for (let i = 0; i < records.length; i++) sorted[positions[codes[records[i]]]++] = records[i];
  return Array.from({ length: valueCount }, (_, i) =>
    sorted.subarray(offsets[i + 1], offsets[i + 2]),
  );
}
