// Parsing a query in the syntax of `siyaq search`, and expanding it with the run's word table.

const TRANSLATION_WEIGHT = 0.8;
const QUERY_ITEM = /(-?)(?:["“”]([^"“”]*)["“”]?|([^\s"“”]+))/g;

const loadWordTable = () =>
  hasBlock("search")
    ? loadBlock("search")
    : { groups: [], queries: {}, simplified: {}, stopWords: [] };

/**
 * Return the query's required and excluded clauses. A clause matches if any of its alternatives
 * does. An alternative is a weight and a list of phrases, with a space before and after each word.
 */
async function parseQuery(query) {
  const table = await loadWordTable();
  const [required, excluded, plainWords, writtenWords] = [[], [], [], []];
  let [operator, isPlain] = [null, true];
  for (const [, minus, phrase, word] of query.matchAll(QUERY_ITEM)) {
    if (["OR", "NOT", "AND"].includes(word)) {
      operator = word;
      continue;
    }
    const words = foldText(phrase ?? word, table.simplified);
    if (!words.length) continue;
    const isPrefix = word?.endsWith("*");
    const clause = isPrefix
      ? [{ weight: 1, phrases: [` ${words.join(" ")}`] }]
      : expandWords(words, table, phrase ?? word);
    if (minus || operator === "NOT") excluded.push(clause);
    else if (operator === "OR" && required.length) required.at(-1).push(...clause);
    else required.push(clause);
    if (minus || operator || isPrefix || phrase) isPlain = false;
    plainWords.push(...words);
    writtenWords.push(word);
    operator = null;
  }
  // A name of several words may have a translation that its words' translations do not add up to.
  if (isPlain && required.length > 1) {
    const translations = expandWords(plainWords, table, query).slice(1);
    for (const clause of required) clause.push(...translations);
    // A word such as "in" has no counterpart in a translation. With a capital, it may be a name.
    const contentClauses = required.filter(
      (_, index) => !table.stopWords.includes(writtenWords[index]),
    );
    if (contentClauses.length)
      return { required: contentClauses, excluded, simplified: table.simplified };
  }
  return { required, excluded, simplified: table.simplified };
}

/** Return the alternatives for a sequence of folded `words`: its spellings, then translations. */
function expandWords(words, table, writtenForm) {
  const key = words.join(" ").replace(/(?<=\p{sc=Han}) (?=\p{sc=Han})/gu, "");
  // A capital may change the sense, as in Turkey.
  const entryKeys = /^\p{Lu}/u.test(writtenForm) ? [capitalize(key), key] : [key];
  const entryKey = entryKeys.find((candidate) => Object.hasOwn(table.queries, candidate));
  const groups = entryKey ? table.queries[entryKey].map((index) => table.groups[index]) : [[]];
  return groups.with(0, [...groups[0], key]).map((members, index) => ({
    weight: index ? TRANSLATION_WEIGHT : 1,
    translation: index ? members[0] : null,
    phrases: [...new Set(members)].map(
      (member) =>
        ` ${member
          .replace(/\p{sc=Han}/gu, " $& ")
          .trim()
          .replace(/ +/g, " ")} `,
    ),
  }));
}
