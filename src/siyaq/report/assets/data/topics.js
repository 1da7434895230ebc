// The chosen model, and its topics after the reader's edits.

const MIN_STABILITY = 0.7; // a topic below this is flagged as unstable
const MIN_TITLE_LANGUAGE_SHARE = 0.15;
const TITLE_SEPARATOR = " · ";

let fit; // the chosen model
let topics; // its topics after the edits
let topicCodes; // each record's index in `topics`, plus 1

const loadFit = memoize(async (index) => ({
  ...run.fits[index],
  ...(await loadBlock(`fit-${index}`)),
  index,
  idCodes: await loadBlock(`topic-${index}`),
  percentages: run.isPrivate ? null : await loadBlock(`percentage-${index}`),
}));

/** Set `topics` and `topicCodes` from `fit` and the reader's edits. */
function updateTopics() {
  topics = applyEdits(fit.modelId ? edits : []).topics;
  const codeByIdCode = new Uint32Array(fit.fittedCount + 1);
  topics.forEach((topic, index) => {
    topic.index = index;
    for (const id of topic.members) codeByIdCode[id + 1] = index + 1;
  });
  topicCodes = mapCodes(fit.idCodes, codeByIdCode);
}

/** Return the topic that has `id`, or into which that topic was merged. */
const findTopic = (id) => topics.find((topic) => topic.members.includes(Number(id)));
const countByTopic = (records) => countByValue(records, topicCodes, topics.length);
const groupByTopic = (records) => groupByValue(records, topicCodes, topics.length);
const selectAssigned = (records) => filterIndices(records, (record) => topicCodes[record]);

/** Return a topic's scores, which describe it as fitted and so are absent after a merge. */
const getTopicScores = (topic) => (topic.members.length === 1 ? fit.scores[topic.id] : undefined);

const formatFitTitle = ({ model, fittedCount }) =>
  `${model}, ${formatQuantity(fittedCount, "topic")}`;

function describeModel() {
  const editCount = fit.modelId ? edits.length : 0;
  return [
    formatFitTitle(fit),
    topics.length !== fit.fittedCount && `${formatCount(topics.length)} after curation`,
    `seed ${fit.seed}`,
    fit.modelId,
    editCount > 0 && `${formatQuantity(editCount, "edit")} in the page`,
  ]
    .filter(Boolean)
    .join(", ");
}

/** Return a topic's words in `language`, by decreasing relevance. */
function rankWords(topic, language, relevance = 1) {
  const words = (topic.words[language] ?? []).map(([form, gloss, count, total, sense]) => ({
    form,
    gloss,
    count,
    total,
    sense,
    language,
  }));
  const getRelevance = (word) => Math.log(word.count) - (1 - relevance) * Math.log(word.total);
  return sortDescending(words, getRelevance).slice(0, fit.wordLimit);
}

/** Return a topic's languages: the reader's first if it has enough tokens, and then by tokens. */
function listTopicLanguages(topic) {
  const minTokenCount = MIN_TITLE_LANGUAGE_SHARE * computeSum(Object.values(topic.tokens));
  const isPreferred = (code) =>
    code === (state.language ?? "en") && topic.tokens[code] >= minTokenCount;
  return sortDescending(Object.keys(topic.words), (code) =>
    isPreferred(code) ? Infinity : topic.tokens[code],
  );
}

const getTopWords = (topic, limit) =>
  rankWords(topic, listTopicLanguages(topic)[0]).slice(0, limit);

/** Return the user's name, or the English title unless the reader has chosen another language. */
function getTopicName(topic) {
  if (topic.isNamed || (state.language ?? "en") === "en" || !topic.words[state.language])
    return topic.name;
  return (
    getTopWords(topic, 3)
      .map((word) => word.form)
      .join(TITLE_SEPARATOR) || topic.name
  );
}

const formatTopicLabel = (topic) => `${topic.id} ${getTopicName(topic)}`;

/** Return a theme's title, from the names of its largest topics in the whole corpus. */
function getThemeTitle(theme, totalCounts = countByTopic(run.records)) {
  const members = topics.filter((topic) => topic.theme === theme);
  const names = sortDescending(members, (topic) => totalCounts[topic.index]).map(getTopicName);
  const parts = names.length > 1 ? names.map((name) => name.split(TITLE_SEPARATOR)[0]) : names;
  return [...new Set(parts)].slice(0, 3).join(", ");
}
