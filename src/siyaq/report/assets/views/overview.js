// The Overview: what was found, and what is new or rising.

const TOPICS_PER_THEME = 5;
const HIGHLIGHT_COUNT = 4;

async function renderOverview() {
  const counts = countByTopic(selection);
  const [postCount, assignedCount] = [countPosts(selection), computeSum(counts)];
  const themes = listThemes(counts);
  const topicCount = counts.filter(Boolean).length;
  return [
    html.h2(
      formatQuantity(topicCount, "topic"),
      themes.length < topicCount && ` in ${formatQuantity(themes.length, "theme")},`,
      " from ",
      renderPostCount(postCount, []),
    ),
    html.p(
      { class: "lead" },
      assignedCount < postCount
        ? [
            renderPostCount(assignedCount, [["topic", "any"]]),
            " received a topic, and ",
            renderCount(postCount - assignedCount, [["topic", "none"]]),
            " did not. ",
          ]
        : postCount > 0 && "Every post received a topic. ",
      describeRecommendation(),
    ),
    run.unsampledCount > 0 &&
      renderNotice(
        `The counts and tests in this report are of a random sample: ${formatCount(run.postCount)} out of ${formatQuantity(run.postCount + run.unsampledCount, "post")}. `,
        "The run's post_topics.parquet, topic_summary.csv and annotations have them all.",
      ),
    fit.problems.map((problem) => renderNotice(problem)),
    await renderHighlights(counts),
    themes.length > 0 && renderThemes(themes, counts),
  ];
}

function describeRecommendation() {
  const [selectedFit] = run.fits;
  const count = formatCount(selectedFit.fittedCount);
  if (fit.index) return `The run selected another model: ${formatFitTitle(selectedFit)}.`;
  if (fit.model === "mixture")
    return `The model found the number of topics, ${count}, from the data.`;
  const isRecommended = run.fits.filter(({ model }) => model === fit.model).length > 1;
  return (
    isRecommended && [
      `The recommended number of topics is ${count}: `,
      html.a({ href: buildUrl({ view: "trust" }) }, "see why"),
      ".",
    ]
  );
}

/** Return the themes that have posts, and their topics, by decreasing post count. */
function listThemes(counts) {
  const totalCounts = countByTopic(run.records);
  const orderedTopics = sortDescending(
    topics.filter((topic) => counts[topic.index]),
    (topic) => counts[topic.index],
  );
  const themes = Array.from(
    Map.groupBy(orderedTopics, (topic) => topic.theme),
    ([id, members]) => ({
      id,
      members,
      title: getThemeTitle(id, totalCounts),
      postCount: computeSum(members.map((topic) => counts[topic.index])),
    }),
  );
  return sortDescending(themes, (theme) => theme.postCount);
}

async function renderHighlights(counts) {
  const renderCard = (id, title, rows, renderDetail, emptyText) =>
    html.section(
      { id, class: "card" },
      html.h3(title),
      rows.length
        ? html.ul(
            { class: "rows" },
            rows
              .slice(0, getRowLimit(id, HIGHLIGHT_COUNT))
              .map((row) => html.li(renderTopicLink(row.topic), renderDetail(row))),
          )
        : renderNote(emptyText),
      renderMoreButton(id, rows.length, HIGHLIGHT_COUNT),
    );
  const newRows = topics.filter((topic) => topic.isNew).map((topic) => ({ topic }));
  const renderNewCount = ({ topic }) =>
    html.span({ class: "number" }, renderPostCount(counts[topic.index], buildTopicScope(topic)));
  const newCard =
    newRows.length > 0 && renderCard("new", "New in this update", newRows, renderNewCount);
  const [calendar] = run.calendars;
  const halves = calendar && (await splitPeriods(calendar));
  if (!halves) return newCard;
  const rows = sortByDifference(compareSides(halves.sides, halves.testRows));
  const getTimeSeries = createTimeSeriesGetter(calendar);
  const renderChange = ({ topic, shares }) => [
    drawSparkline(getTimeSeries(topic)),
    html.span(
      { class: "number change" },
      interleaveSeparator(
        shares.map((share, index) =>
          renderPostsLink(
            buildTopicScope(topic, ...halves.sides[index].scope),
            formatPercent(share),
          ),
        ),
        " → ",
      ),
    ),
  ];
  const isTested = rows.some((row) => row.isTested);
  const untestedCount = rows.filter((row) => !row.isTested).length;
  const renderTrendCard = (id, sign) =>
    renderCard(
      id,
      isTested ? capitalize(id) : `${sign > 0 ? "Larger" : "Smaller"} later, not tested`,
      rows.filter((row) => (isTested ? row.direction : Math.sign(row.difference)) === sign),
      renderChange,
      `No topic is clearly ${id}.`,
    );
  return [
    html.div(
      { class: "cards highlights" },
      newCard,
      renderTrendCard("rising", 1),
      renderTrendCard("falling", -1),
    ),
    renderNote(
      `Shares of the posts before ${halves.splitLabel}, and from then on. `,
      isTested && untestedCount > 0 && `Not tested: ${formatQuantity(untestedCount, "topic")}. `,
      html.a({ href: buildUrl({ view: "trends", unit: null }) }, "See every topic over time"),
      ".",
    ),
  ];
}

function renderThemes(themes, counts) {
  const [total, maxCount] = [computeSum(counts), computeMax(counts)];
  const renderTopicRow = (topic) =>
    html.li(
      renderTopicLink(topic),
      renderBar(counts[topic.index] / maxCount),
      html.span({ class: "number" }, renderCount(counts[topic.index], buildTopicScope(topic))),
    );
  const pageSize =
    TOPICS_PER_THEME * (themes.filter((theme) => theme.members.length > 1).length > 2 ? 1 : 3);
  const renderTopicRows = (id, members) => [
    html.ul(
      { class: "rows" },
      members.slice(0, getRowLimit(`theme-${id}`, pageSize)).map(renderTopicRow),
    ),
    renderMoreButton(`theme-${id}`, members.length, pageSize),
  ];
  const renderTheme = ({ id, title, members, postCount }) =>
    html.div(
      { class: "card theme" },
      html.h4(isolateText(title)),
      renderNote(
        renderPostCount(postCount, [["theme", `${id}`]]),
        ` · ${formatPercent(postCount / total)} · ${formatQuantity(members.length, "topic")}`,
      ),
      renderTopicRows(id, members),
    );
  // A theme of 1 topic would only repeat it, so these topics share a card.
  const { groupedThemes = [], singleThemes = [] } = Object.groupBy(themes, (theme) =>
    theme.members.length > 1 ? "groupedThemes" : "singleThemes",
  );
  const singleTopics = singleThemes.flatMap((theme) => theme.members);
  const renderSingleTopics = () =>
    html.div(
      { class: "card theme" },
      groupedThemes.length > 0 && html.h4("Topics that are a theme by themselves"),
      renderTopicRows("single", singleTopics),
    );
  const describeTopic = (theme, topic) => ({
    theme: theme.id,
    theme_title: theme.title,
    ...describeTopicRecord(topic),
    post_count: counts[topic.index],
    share: counts[topic.index] / total,
    is_new: topic.isNew,
  });
  return renderFigure(
    {
      id: "themes",
      title: groupedThemes.length ? "Themes and their topics" : "Topics",
      caption: "Shares are of the posts that have a topic.",
      drawChart: () =>
        drawRowChart(
          "Themes",
          themes.map(({ title, postCount }) => ({ label: title, value: postCount / total })),
        ),
      listRecords: () =>
        themes.flatMap((theme) => theme.members.map((topic) => describeTopic(theme, topic))),
    },
    html.div(
      { class: "cards" },
      groupedThemes.map(renderTheme),
      singleTopics.length > 0 && renderSingleTopics(),
    ),
  );
}
