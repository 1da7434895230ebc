// Every topic in 2 groups of posts, for the Over time and Compare views.

const PROFILE_NAME_COUNT = 3;

/** Return a side of a comparison: the filtered posts that have a topic and pass `scope`. */
async function createSide(title, scope, language = null) {
  const records = selectAssigned(await selectRecords(scope));
  const recordsByTopic = groupByTopic(records);
  return { title, scope, language, records, recordsByTopic, total: countPosts(records) };
}

/** Return a row for each topic. It has the run's estimates if `testRows` has any, or else counts. */
const compareSides = (sides, testRows) =>
  topics.map((topic) => {
    const counts = sides.map((side) => countPosts(side.recordsByTopic[topic.index]));
    const test = getTopicTest(testRows, topic);
    const isTested = test?.direction != null;
    const shares = isTested
      ? test.shares
      : counts.map((count, index) => count / sides[index].total);
    return {
      topic,
      counts,
      test,
      isTested,
      shares,
      difference: shares[1] - shares[0],
      ...(isTested && test),
    };
  });

const sortByDifference = (rows) => sortDescending(rows, (row) => Math.abs(row.difference) || 0);

const formatPointsTick = (value) => formatTick(100 * value);

/** Render a table for each verdict. `titles` are those of a clear increase, decrease and neither. */
async function renderComparison(sides, testRows, titles, getTimeSeries) {
  if (sides.some((side) => !side.total)) {
    return renderNotice("One of the 2 groups has no post with a topic under this filter.");
  }
  const rows = compareSides(sides, testRows);
  const limits = computeExtent(
    rows.flatMap((row) => [0, row.low ?? row.difference, row.high ?? row.difference]),
  );
  const createSideColumn = (side, index) => [
    side.title,
    ({ topic, shares, counts }) => [
      formatPercent(shares[index]),
      html.small(renderPostCount(counts[index], buildTopicScope(topic, ...side.scope))),
    ],
    "number",
  ];
  const renderDifference = (row) => [
    formatPoints(row.difference),
    html.small(
      row.isTested
        ? formatInterval(row.low, row.high, formatPoints)
        : testRows && describeMissingTest(row.topic, row.test),
    ),
  ];
  const columns = [
    ["Topic", ({ topic }) => renderTopicLink(topic)],
    ...sides.map(createSideColumn),
    ["Difference", renderDifference, "number"],
    [
      "",
      (row) =>
        getTimeSeries
          ? drawSparkline(getTimeSeries(row.topic))
          : drawErrorBar(row.difference, row.low, row.high, limits),
      "graphic",
    ],
    ...sides.map((side) => [side.title, ({ topic }) => renderProfile(side, topic), "profile"]),
  ];
  const renderVerdict = ([id, title, direction]) => {
    const ownRows = sortByDifference(rows.filter((row) => row.direction === direction));
    return (
      ownRows.length > 0 &&
      renderTable({
        id,
        title: `${title}: “${sides[1].title}” minus “${sides[0].title}”`,
        heading: [isolateText(title), html.small(formatQuantity(ownRows.length, "topic"))],
        caption:
          direction === undefined
            ? "Differences in percentage points between counts. They are not tested, and may be chance."
            : "Differences in percentage points, with 95% intervals. A clear one also holds at a false discovery rate of 5% over all the topics.",
        className: "comparison",
        rows: ownRows,
        pageSize: 10,
        columns,
        formatValue: formatPointsTick,
        toMark: ({ topic, difference, low, high }) => ({
          label: formatTopicLabel(topic),
          value: difference,
          low,
          high,
        }),
        toRecord: (row) => ({
          ...describeTopicRecord(row.topic),
          first_group: sides[0].title,
          first_post_count: row.counts[0],
          first_share: row.shares[0],
          second_group: sides[1].title,
          second_post_count: row.counts[1],
          second_share: row.shares[1],
          difference: row.difference,
          ci_low: row.low,
          ci_high: row.high,
          q_value: row.qValue,
          verdict: title,
        }),
      })
    );
  };
  const verdicts = [
    ["increase", titles[0], 1],
    ["decrease", titles[1], -1],
    ["unclear", titles[2], 0],
    ["untested", "Not tested", undefined],
  ];
  return [
    !testRows &&
      renderNotice(
        "The run did not test this choice of groups and filter, so these are counts without intervals. ",
        "To test it in the next run, add a formula under ",
        html.code("effects"),
        ".",
      ),
    await Promise.all(verdicts.map(renderVerdict)),
    rows.some((row) => row.test && !row.isTested) &&
      renderNote(
        "A topic cannot be tested if a group has under 5 posts, or if the topic exists only in languages that a group lacks.",
      ),
    testRows &&
      canCurate() &&
      edits.some(({ type }) => type === "drop") &&
      renderNote("Until the next run, tested shares still count the posts of topics dropped here."),
    fit.isSampled &&
      renderNote(
        "A tested share is the topic's mean share of each post. Counts of posts, and shares that are not tested, use each post's largest topic.",
      ),
    run.hasMentions &&
      renderNote(`Names and speakers have their numbers of posts.${describeHeldCoverage()}`),
  ];
}

/** Render a topic's words, sentiment, speakers and names on 1 side. */
async function renderProfile(side, topic) {
  const [records, scope] = [
    side.recordsByTopic[topic.index],
    buildTopicScope(topic, ...side.scope),
  ];
  const sentiments = run.hasSentiment ? countByFacet(records, run.sentimentFacet) : [];
  const [speakers, names] = run.hasMentions
    ? [countSpeakers(await listQuotations(records)), await countDistinctiveNames(records)]
    : [[], []];
  const renderNames = (label, entries, key) =>
    entries.length > 0 &&
    html.div(html.small(label), renderNameList(entries.slice(0, PROFILE_NAME_COUNT), key, scope));
  return [
    side.language && html.div(renderWordList(rankWords(topic, side.language).slice(0, 4))),
    computeSum(sentiments) > 0 &&
      html.div(
        renderSentimentShare(sentiments, 0, scope),
        " negative, ",
        renderSentimentShare(sentiments, 2, scope),
        " positive",
      ),
    renderNames("Quoted ", speakers, "speaker"),
    renderNames("Names ", names, "name"),
  ];
}
