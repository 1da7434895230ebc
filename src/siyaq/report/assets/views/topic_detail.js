// The details of 1 topic, under the filter.

const EXAMPLE_COUNT = 4;
const TOPIC_NAME_COUNT = 12;

async function renderTopicDetail(topic, counts) {
  const records = await selectRecords(buildTopicScope(topic));
  const hasPosts = records.length > 0;
  const neighbours = listNeighbours(topic);
  return html.article(
    { id: "detail", tabindex: -1 },
    html.h2(
      html.span({ class: "badge" }, `${topic.id}`),
      renderTopicName(topic),
      topic.isNew && html.span({ class: "tag" }, "new"),
    ),
    renderNote(
      "Theme: ",
      renderPostsLink([["theme", `${topic.theme}`]], isolateText(getThemeTitle(topic.theme))),
      topic.members.length > 1 && ` · Merged from topics ${topic.members.join(", ")}`,
    ),
    canCurate() && renderCurationControls(topic),
    renderTopicStatistics(topic, counts),
    renderWordsSection(topic),
    hasPosts
      ? [
          !run.isPrivate && (await renderExamplesSection(topic, records)),
          run.hasSentiment && renderSentimentSection(topic, records),
          run.calendars.length > 0 && (await renderTimeSection(topic)),
          run.categories.length > 0 && (await renderGroupsSection(topic, records)),
          run.hasMentions && (await renderMentionSections(topic, records)),
        ]
      : renderNotice("No post of this topic passes the filter."),
    neighbours.length > 0 &&
      renderSection(
        "Nearest topics",
        renderColumns(neighbours.map((other) => renderTopicLink(other))),
      ),
    renderAnchorSection(topic),
  );
}

function renderTopicStatistics(topic, counts) {
  const renderStatistic = (title, value, detail) =>
    html.div(html.dt(title), html.dd(value, html.small(detail)));
  const [postCount, total] = [counts[topic.index], computeSum(counts)];
  const [share, low, high] =
    !filter.length && hasEstimates(topic) ? fit.overall[topic.column] : [postCount / total];
  const scores = getTopicScores(topic);
  return html.dl(
    { class: "statistics" },
    renderStatistic(
      "Posts",
      renderCount(postCount, buildTopicScope(topic)),
      `of ${formatCount(total)} with a topic`,
    ),
    renderStatistic("Share", formatPercent(share), formatInterval(low, high)),
    scores && [
      renderStatistic("Coherence", formatFixed(scores.coherence, 2), "from −1 to 1"),
      renderStatistic("Exclusivity", formatFixed(scores.exclusivity, 2), "from 0 to 1"),
      scores.stability !== null &&
        renderStatistic("Stability", formatFixed(scores.stability, 2), "across seeds"),
    ],
  );
}

async function renderExamplesSection(topic, records) {
  const posts = await findTypicalPosts(topic, records, EXAMPLE_COUNT);
  return html.section(
    { id: "examples" },
    html.div(
      { class: "figure-header" },
      html.h3("Typical posts"),
      renderControls(renderExampleLanguageMenu()),
    ),
    posts.length
      ? posts.map((post) => renderPost(post))
      : renderNote("The page holds no such post of this topic."),
    html.p(
      renderPostsLink(
        buildTopicScope(topic),
        `Read all ${formatQuantity(countPosts(records), "post")}`,
      ),
    ),
  );
}

async function renderMentionSections(topic, records) {
  const scope = buildTopicScope(topic);
  const renderNames = (title, entries, key, order) =>
    entries.length > 0 &&
    renderSection(
      title,
      renderNameList(entries.slice(0, TOPIC_NAME_COUNT), key, scope),
      renderNote(`Numbers of posts. ${order}${describeHeldCoverage()}`),
    );
  const exampleRecords = await rankExamples(records);
  const candidates = await listQuotations(exampleRecords);
  const quotations = [
    ...countSpeakers(candidates).map((speaker) => speaker.quotations[0]),
    ...candidates.filter(({ speaker }) => !speaker),
  ];
  return [
    renderColumns(
      renderNames(
        "Names",
        await countDistinctiveNames(records),
        "name",
        "Those peculiar to the topic come first.",
      ),
      renderNames(
        "Most quoted",
        countSpeakers(await listQuotations(records)),
        "speaker",
        "Named speakers come first.",
      ),
    ),
    quotations.length > 0 &&
      html.section(
        { id: "quotations" },
        html.h3("Quotations"),
        await Promise.all(quotations.slice(0, EXAMPLE_COUNT).map(renderQuotation)),
        html.p(renderPostsLink([...scope, ["quoted", "yes"]], "Read all its quotations")),
      ),
  ];
}

function renderAnchorSection(topic) {
  if (!topic.anchors?.length) return null;
  const name = topic.isNamed ? topic.name : "My topic";
  const words = topic.anchors.map((word) => isolateText(JSON.stringify(word)));
  return html.details(
    { id: "anchors" },
    html.summary("A name that survives retraining"),
    renderNote(
      "A curation belongs to this model. In the config, this name instead follows the words that single out the topic.",
    ),
    html.pre(
      { tabindex: 0 },
      "topic_names:\n  ",
      isolateText(JSON.stringify(name)),
      ": [",
      interleaveSeparator(words, ", "),
      "]",
    ),
  );
}
