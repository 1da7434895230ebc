// Posts and quotations in lists.

const EXCERPT_LENGTH = 420;
const EXCERPT_LEAD = 120; // characters before the first match

/** Return a fixed pseudo-random fraction. It breaks ties, because a chunk is sorted by text. */
const hashRecord = (record) => (Math.imul(record + 1, 0x9e3779b1) >>> 0) / 2 ** 32;

/** Return `records` by decreasing `getKey`. */
function sortRecords(records, getKey) {
  const keys = Float64Array.from(records, getKey);
  const compareKeys = (a, b) =>
    keys[b] - keys[a] || hashRecord(records[a]) - hashRecord(records[b]);
  return createRange(records.length)
    .sort(compareKeys)
    .map((index) => records[index]);
}

/** Render `text` from `start` to `end`, with the sorted [start, end] `spans` marked. */
function renderMarkedText(text, spans, start = 0, end = text.length) {
  const parts = [];
  let position = start;
  for (const [from, to] of spans) {
    if (from < position || to > end) continue;
    parts.push(text.slice(position, from), html.mark(text.slice(from, to)));
    position = to;
  }
  return [start > 0 && "…", parts, text.slice(position, end), end < text.length && "…"];
}

/** Render the part of `text` around its first match, cut between words or characters. */
function renderExcerpt(text, spans) {
  if (text.length <= EXCERPT_LENGTH) return renderMarkedText(text, spans);
  const findBoundary = (index) =>
    index + Math.max(0, text.slice(index, index + 20).search(/[\s\p{sc=Han}]/u));
  const [firstStart, firstEnd] = spans[0] ?? [0, 0];
  const start =
    firstEnd > EXCERPT_LENGTH - EXCERPT_LEAD
      ? findBoundary(Math.max(0, firstStart - EXCERPT_LEAD))
      : 0;
  return renderMarkedText(text, spans, start, findBoundary(start + EXCERPT_LENGTH));
}

const renderText = (post, content) =>
  html.blockquote({ lang: post.language, dir: getTextDirection(post.language) }, content);

const getPostTopic = (post) => topics[topicCodes[post.record] - 1];

function renderPassage(post, content, changes, ...details) {
  const caption = [
    ...details,
    post.day && formatDate(post.day),
    run.languageFacet && getLanguageName(post.language),
    post.sentiment && html.span({ class: `sentiment ${post.sentiment}` }, post.sentiment),
    ...post.columns.slice(0, 4).map(([, value]) => value && isolateText(truncateText(value, 40))),
    html.a({ class: "open-post", href: buildUrl({ post: post.record, ...changes }) }, "Open post"),
  ];
  return html.figure(
    { class: "passage" },
    renderText(post, content),
    html.figcaption(interleaveSeparator(caption, " · ")),
  );
}

const renderPost = (post, spans = [], ...details) =>
  renderPassage(post, renderExcerpt(post.text, spans), {}, ...details);

/** Return the bounds of a quotation in UTF-16 units. They are stored in code points. */
function locateQuotation(post, index) {
  const characters = [...post.text];
  return post.quotes[index]
    .slice(0, 2)
    .map((offset) => characters.slice(0, offset).join("").length);
}

async function renderQuotation({ record, index, speaker }) {
  const post = await loadPost(record);
  return renderPassage(
    post,
    renderExcerpt(post.text.slice(...locateQuotation(post, index)), []),
    { quotation: index },
    speaker && html.strong(renderName(speaker)),
    !post.quotes[index][2] && "reported speech",
  );
}

const renderExampleLanguageMenu = () =>
  run.languageFacet &&
  renderStateMenu(
    "Examples in",
    "examples",
    [
      ["", "every language"],
      ...run.languageFacet.values.map((code) => [code, getLanguageName(code)]),
    ],
    getExampleLanguage() ?? "",
  );
