// Links to topics, names and the posts behind a count.

const buildTopicUrl = (topic) => buildUrl({ view: "topics", topic: topic.id });

/** Return the URL of another model, without the topic and theme ids of this one. */
function buildFitUrl(index) {
  const clearedIds = ["topic", "theme"].map((key) => [key, null]);
  const changes = ["", FILTER_PREFIX, SCOPE_PREFIX].map((prefix) =>
    addKeyPrefix(prefix, clearedIds),
  );
  return buildUrl(Object.assign({ fit: index }, ...changes));
}

/** Return the URL of the posts that pass the filter and `scope`, or null if the page has none. */
const buildPostsUrl = (scope) =>
  run.isPrivate ? null : buildUrl({ view: "posts", ...addKeyPrefix(SCOPE_PREFIX, scope) });

const renderPostsLink = (scope, ...content) =>
  run.isPrivate ? html.span(content) : html.a({ href: buildPostsUrl(scope) }, content);

const renderCount = (count, scope, text = formatCount(count)) =>
  count ? renderPostsLink(scope, text) : text;
const renderPostCount = (count, scope) => renderCount(count, scope, formatQuantity(count, "post"));

const buildTopicScope = (topic, ...scope) => [["topic", `${topic.id}`], ...scope];

/** `updateTopicName` changes these elements while the reader types. */
const renderTopicName = (topic) => html.bdi({ "data-topic": topic.id }, getTopicName(topic));

const renderTopicLink = (topic, subtitle, attributes = {}) =>
  html.a(
    { class: "topic", href: buildTopicUrl(topic), ...attributes },
    html.span({ class: "badge" }, `${topic.id}`),
    html.span(
      html.strong(renderTopicName(topic)),
      topic.isNew && html.span({ class: "tag" }, "new"),
      subtitle && html.small(subtitle),
    ),
  );

const describeTopicRecord = (topic) => ({ topic: topic.id, topic_name: getTopicName(topic) });

const renderGloss = (gloss) => gloss && html.span({ class: "gloss", lang: "en" }, ` (${gloss})`);

/** Render words from left to right, each followed by its gloss. */
const renderWordList = (words) =>
  interleaveSeparator(
    words.map(({ form, gloss, language }) => [
      isolateText(form, language),
      renderGloss(gloss?.split(/[;,]/)[0]),
    ]),
    ", ",
  );

const renderName = (name) => [isolateText(name.name), renderGloss(name.gloss)];

/** Render entries of {name, postCount}. `key` is "name" or "speaker". */
const renderNameList = (entries, key, scope) =>
  html.ul(
    { class: "chips" },
    entries.map(({ name, postCount }) =>
      html.li(
        renderPostsLink(
          [...scope, [key, name.name]],
          renderName(name),
          " ",
          html.small(formatCount(postCount)),
        ),
      ),
    ),
  );

const renderBar = (fraction) =>
  html.span({ class: "bar-track" }, html.span({ style: { width: `${100 * fraction || 0}%` } }));

const renderSentimentBar = (counts) =>
  html.span(
    { class: "stack", "aria-hidden": true },
    counts.map(
      (count, index) =>
        count > 0 && html.span({ class: SENTIMENTS[index], style: { flexGrow: count } }),
    ),
  );

/** Render the share of `counts[index]` among the judged posts, as a link to its posts. */
const renderSentimentShare = (counts, index, scope, key = "sentiment") =>
  computeSum(counts)
    ? renderCount(
        counts[index],
        [...scope, [key, SENTIMENTS[index]]],
        formatRoundedPercent(counts[index] / computeSum(counts)),
      )
    : "–";

const describeSentimentRecord = (counts) =>
  Object.fromEntries(SENTIMENTS.map((label, index) => [label, counts[index]]));

/** Say so if names, quotations and searches cover only some of the posts. */
const describeHeldCoverage = () =>
  run.heldCount < run.postCount ? ` These counts are of ${describeHeldPosts()}.` : "";
