// Searching the held posts, ranked by BM25, and locating the matches in a text.

const BM25_K1 = 1.2;
const BM25_B = 0.75;
const SEGMENT_PATTERN =
  /(?:https?:\/\/|www\.)[!-~]+|\p{sc=Han}|[#@]?(?:[[\p{L}\p{M}\p{N}\p{Cf}_]--\p{sc=Han}]|(?<=[A-Za-z])[&'’](?=[A-Za-z])|(?<=\b[A-Za-z])\.(?=[A-Za-z]\b))+/gv;

/** Return the folded text of every held post. */
const loadFoldedPosts = memoize(async () => {
  const { simplified } = await loadWordTable();
  const chunks = [];
  for (const index of run.chunkEnds.keys()) {
    chunks.push(foldTexts((await loadBlock(`posts-${index}`)).text, simplified));
  }
  const texts = chunks.flat();
  return { texts, meanLength: computeMean(texts.map((text) => text.length)) };
});

/** Return a pattern that matches each of `phrases`, without consuming its final space. */
const compilePhrases = (phrases) =>
  new RegExp(
    phrases
      .map((phrase) => RegExp.escape(phrase.trimEnd()) + (phrase.endsWith(" ") ? "(?= )" : "[^ ]*"))
      .join("|"),
    "g",
  );

/** Return each held post's score, which is 0 if it does not match, and the translations found. */
const searchPosts = memoize(async (query) => {
  const { required, excluded } = await parseQuery(query);
  const { texts, meanLength } = await loadFoldedPosts();
  const translations = new Set();
  const countOccurrences = (clause, foundTranslations) => {
    const frequencies = new Float32Array(texts.length);
    for (const { weight, phrases, translation } of clause.filter(({ phrases }) => phrases.length)) {
      const pattern = compilePhrases(phrases);
      texts.forEach((text, record) => {
        const count = text.match(pattern)?.length;
        if (!count) return;
        frequencies[record] += weight * count;
        if (translation) foundTranslations.add(translation);
      });
    }
    return frequencies;
  };
  let scores = new Float32Array(texts.length).fill(required.length ? 1e-9 : 0);
  for (const clause of required) {
    const frequencies = countOccurrences(clause, translations);
    const postCount = frequencies.reduce((count, frequency) => count + (frequency > 0), 0);
    const idf = Math.log(1 + (texts.length - postCount + 0.5) / (postCount + 0.5));
    scores = scores.map((score, record) => {
      const frequency = frequencies[record];
      const saturation = BM25_K1 * (1 - BM25_B + (BM25_B * texts[record].length) / meanLength);
      return (
        score && frequency && score + (idf * frequency * (BM25_K1 + 1)) / (frequency + saturation)
      );
    });
  }
  for (const clause of excluded) {
    const frequencies = countOccurrences(clause, new Set());
    scores = scores.map((score, record) => (frequencies[record] ? 0 : score));
  }
  return { scores, translations: [...translations] };
});

/** Return a function from a text to the [start, end] of its matches for `constraints`. */
async function createMatchLocator(constraints) {
  const { simplified } = await loadWordTable();
  const phrases = [];
  for (const [key, value] of constraints) {
    if (key === "query") {
      phrases.push(
        ...(await parseQuery(value)).required.flat().flatMap((alternative) => alternative.phrases),
      );
    } else if (key === "name" || key === "speaker") {
      const spellings = (await loadMentions()).findName(value)?.spellings ?? [];
      phrases.push(
        ...foldTexts([value, ...spellings], simplified).filter((phrase) => phrase.trim()),
      );
    }
  }
  if (!phrases.length) return () => [];
  const pattern = compilePhrases(sortDescending(phrases, (phrase) => phrase.length));
  return (text) => {
    const segments = [...text.matchAll(SEGMENT_PATTERN)];
    const parts = foldTexts(
      segments.map(([segment]) => segment),
      simplified,
    ).map((part) => part.trimEnd());
    const offsets = computeOffsets(parts.map((part) => part.length));
    let index = 0;
    const findSegment = (position) => {
      while (offsets[index + 1] <= position) index++;
      return segments[index];
    };
    return Array.from(`${parts.join("")} `.matchAll(pattern), (match) => {
      const [first, last] = [match.index, match.index + match[0].length - 1].map(findSegment);
      return [first.index, last.index + last[0].length];
    });
  };
}
