// Selecting records. A constraint is a [key, value] pair, of the filter or of a list of posts.

const HELD_POST_KEYS = new Set(["query", "name", "toward", "speaker", "quoted"]);
const ISO_DAY = /^\d{4}-\d\d-\d\d$/;

let filter; // the constraints that hold in every view
let selection; // the records that pass them

const readValidConstraints = (prefix) =>
  readPrefixedState(prefix).filter(([key, value]) => isValidConstraint(key, value));

/** Return the valid constraints under `prefix`, with From and To in chronological order. */
function readConstraints(prefix) {
  const entries = readValidConstraints(prefix);
  const { from, to } = Object.fromEntries(entries);
  return from > to
    ? Object.entries({ ...Object.fromEntries(entries), from: to, to: from })
    : entries;
}

function isValidConstraint(key, value) {
  if (key === "from" || key === "to")
    return run.days.length && ISO_DAY.test(value) && !isNaN(new Date(value));
  if (key === "query") return run.heldCount > 0;
  if (HELD_POST_KEYS.has(key)) return run.hasMentions;
  return ["topic", "theme"].includes(key) || findFacet(key) !== undefined;
}

/** A key that starts with "!" selects the facet's other values. */
const findFacet = (key) => run.filterFacets.find((facet) => facet.key === key.replace(/^!/, ""));

/** Return whether counts under `constraints` are of the held posts, rather than of all. */
const isLimitedToHeld = (constraints) =>
  run.heldCount < run.postCount &&
  (run.countedCount < run.postCount || constraints.some(([key]) => HELD_POST_KEYS.has(key)));

async function selectRecords(constraints, records = selection) {
  for (const [key, value] of constraints) {
    records = filterIndices(records, await createPredicate(key, value, constraints));
  }
  return records;
}

async function createPredicate(key, value, constraints) {
  const matchCodes = (codes, isIncluded) => (record) => isIncluded[codes[record]];
  if (key === "topic" || key === "theme") {
    const selectedTopic = findTopic(value);
    const isSelected = (topic) =>
      key === "theme"
        ? `${topic.theme}` === `${value}`
        : value === "any" || topic === selectedTopic;
    return matchCodes(topicCodes, [value === "none", ...topics.map(isSelected)]);
  }
  if (key === "from" || key === "to") {
    const isInRange = (day) => (key === "from" ? day >= value : day <= value);
    return matchCodes(run.dayCodes, [false, ...run.days.map(isInRange)]);
  }
  if (key === "query") {
    const { scores } = await searchPosts(value);
    return (record) => record < scores.length && scores[record] > 0;
  }
  if (HELD_POST_KEYS.has(key)) {
    const isMatch = await createMentionPredicate(key, value, constraints);
    return (record) => record < run.heldCount && isMatch(record);
  }
  const facet = findFacet(key);
  const isNegated = key.startsWith("!");
  return matchCodes(facet.codes, [
    false,
    ...facet.values.map((other) => (other === value) !== isNegated),
  ]);
}

async function createMentionPredicate(key, value, constraints) {
  const { findName, offsets, nameIds, sentiments, quoteOffsets, speakerCodes } =
    await loadMentions();
  const searchRange = (starts, isMatch) => (record) => {
    for (let i = starts[record]; i < starts[record + 1]; i++) if (isMatch(i)) return true;
    return false;
  };
  const nameId = findName(key === "toward" ? Object.fromEntries(constraints).name : value)?.id;
  if (key === "quoted") return searchRange(quoteOffsets, () => true);
  if (key === "speaker") return searchRange(quoteOffsets, (i) => speakerCodes[i] === nameId + 1);
  const hasSentiment = (i) => key === "name" || SENTIMENTS[sentiments[i] - 1] === value;
  return searchRange(offsets, (i) => nameIds[i] === nameId && hasSentiment(i));
}

function describeConstraint([key, value]) {
  if (key === "topic") {
    const topic = findTopic(value);
    return topic
      ? `Topic ${formatTopicLabel(topic)}`
      : ({ any: "With a topic", none: "With no topic" }[value] ?? `Topic ${value} (removed)`);
  }
  if (key === "theme") return `Theme: ${getThemeTitle(Number(value))}`;
  if (key === "from" || key === "to") return `${capitalize(key)} ${formatDate(value)}`;
  if (key === "query") return `Search: ${value}`;
  if (key === "name") return `Mentions ${value}`;
  if (key === "toward") return `${capitalize(value)} toward that name`;
  if (key === "speaker") return `Quotes ${value}`;
  if (key === "quoted") return "With a quotation";
  const facet = findFacet(key);
  return `${facet.title}: ${key.startsWith("!") ? "not " : ""}${formatFacetValue(facet, value)}`;
}

/** Describe the posts that pass the filter and `scope`, for the label of a saved file. */
function describeSelection(scope = [], isHeldOnly = false) {
  const constraints = [...filter, ...scope];
  const description = constraints.map(describeConstraint).join("; ") || "all posts";
  const isPartial = isLimitedToHeld(constraints) || (isHeldOnly && run.heldCount < run.postCount);
  return isPartial ? `${description} (among ${describeHeldPosts()})` : description;
}

const describeHeldPosts = () =>
  `the ${formatCount(run.heldCount)} of ${formatQuantity(run.postCount, "post")} that the page holds`;
