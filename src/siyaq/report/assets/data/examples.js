// Choosing a topic's example posts.

// Each candidate may need its own chunk, so they come from the first records, which include each
// topic's most probable posts.
const MAX_RANKED_RECORDS = 600;
const CANDIDATES_PER_LANGUAGE = 25;
const MIN_LANGUAGE_FRACTION = 0.05;
const MAX_WORD_OVERLAP = 0.6; // of the shorter of 2 examples

/** Return the held `records` that may serve as examples: no copies, and in the chosen language. */
async function selectExamples(records) {
  const isCopy = await loadBlock("is-copy");
  const scope = getExampleLanguage() ? [["language", getExampleLanguage()]] : [];
  const candidates = await selectRecords(scope, selectHeld(records));
  const originals = filterIndices(candidates, (record) => !isCopy[record]);
  return originals.length ? originals : candidates;
}

const getExampleLanguage = () => run.languageFacet?.values.find((code) => code === state.examples);

/** Return the examples among `records` by decreasing probability of their topic. */
const rankExamples = async (records) =>
  sortRecords(
    (await selectExamples(records)).subarray(0, MAX_RANKED_RECORDS),
    (record) => fit.percentages[record],
  );

/** Return `limit` typical posts. Languages take turns, so that a reader finds their own. */
async function findTypicalPosts(topic, records, limit) {
  const ranked = await rankExamples(records);
  const groups = Map.groupBy(ranked, (record) => run.languageFacet?.codes[record]).values();
  const lists = await Promise.all(
    sortDescending(groups, (group) => group.length)
      .filter((group) => group.length >= MIN_LANGUAGE_FRACTION * ranked.length)
      .map(async (group) =>
        rankByTopicWords(topic, await loadPosts(group.slice(0, CANDIDATES_PER_LANGUAGE)), limit),
      ),
  );
  return Array.from({ length: limit }, (_, rank) =>
    lists.flatMap((list) => list.slice(rank, rank + 1)),
  )
    .flat()
    .slice(0, limit);
}

/** Return unlike posts that are rich in the topic's distinctive words, as many probabilities are 1. */
function rankByTopicWords(topic, posts, limit) {
  const weightedWords = Object.values(topic.words)
    .flat()
    .map(([form, , count, total]) => [
      normalizeText(form, {}),
      (Math.log1p(count) * count) / total,
    ]);
  const candidates = posts.map((post) => {
    const text = normalizeText(post.text.slice(0, EXCERPT_LENGTH), {});
    const words = new Set(text.match(WORD_PATTERN));
    const weight = computeSum(
      weightedWords.map(([word, wordWeight]) => (text.includes(word) ? wordWeight : 0)),
    );
    return {
      post,
      words,
      score: (fit.percentages[post.record] * weight) / Math.sqrt(words.size + 10),
    };
  });
  const isAlike = (a, b) =>
    a.words.intersection(b.words).size > MAX_WORD_OVERLAP * Math.min(a.words.size, b.words.size);
  const chosen = [];
  for (const candidate of sortDescending(candidates, ({ score }) => score)) {
    if (chosen.length < limit && !chosen.some((other) => isAlike(other, candidate)))
      chosen.push(candidate);
  }
  return chosen.map(({ post }) => post);
}
