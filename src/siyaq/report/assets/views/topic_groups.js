// A topic's sentiment, and its share in each period and group.

function renderSentimentSection(topic, records) {
  const [counts, scope] = [countByFacet(records, run.sentimentFacet), buildTopicScope(topic)];
  const [judgedCount, postCount] = [computeSum(counts), countPosts(records)];
  const renderLegendItem = (label, index) =>
    html.li(
      html.span({ class: `sentiment ${label}` }, `${capitalize(label)} `),
      renderSentimentShare(counts, index, scope),
    );
  return (
    judgedCount > 0 &&
    renderFigure(
      {
        id: "sentiment",
        title: "Sentiment",
        topic,
        caption: `Of the ${formatQuantity(judgedCount, "post")} judged${judgedCount < postCount ? `; ${formatCount(postCount - judgedCount)} were not` : ""}.`,
        drawChart: () =>
          drawRowChart(
            "Sentiment",
            SENTIMENTS.map((label, index) => ({ label, value: counts[index] / judgedCount })),
            formatPercentTick,
            480,
          ),
        listRecords: () => [
          {
            ...describeTopicRecord(topic),
            ...describeSentimentRecord(counts),
            not_judged: postCount - judgedCount,
          },
        ],
      },
      renderSentimentBar(counts),
      html.ul({ class: "legend" }, SENTIMENTS.map(renderLegendItem)),
    )
  );
}

async function renderTimeSection(topic) {
  const calendar = getSelectedCalendar();
  const points = createTimeSeriesGetter(calendar)(topic);
  if (!points.length) return null;
  const test = getTopicTest(findTest(calendar)?.changes, topic);
  const verdict =
    test?.direction == null
      ? `${describeMissingTest(topic, test)}.`
      : `${["Falling", "No clear change", "Rising"][test.direction + 1]}: ${formatPoints(test.difference)} points from ` +
        `${formatDate(findTest(calendar).split)} on (${formatInterval(test.low, test.high, formatPoints)}, ${formatQValue(test.qValue)}).`;
  const figure = createTrendFigure(calendar, [{ topic, points }], "Over time", true);
  const table = await renderTable({
    id: "periods",
    title: `By ${calendar.name}`,
    topic,
    rows: points,
    columns: [
      [calendar.title, ({ period }) => formatFacetValue(calendar, period)],
      [
        "Posts",
        ({ period, postCount }) =>
          renderCount(
            postCount,
            buildTopicScope(topic, ...buildPeriodConstraints(calendar, period)),
          ),
        "number",
      ],
      ["Share", ({ share }) => formatPercent(share), "number"],
      points[0].low != null && [
        "95% interval",
        ({ low, high }) => formatInterval(low, high),
        "number",
      ],
    ],
    toRecord: (point) => describePeriodRecord(topic, point),
  });
  return [
    renderFigure(
      { ...figure, topic },
      renderControls(renderCalendarMenu(), html.p({ id: "trend-verdict" }, verdict)),
      figure.drawChart(),
    ),
    html.details({ id: "period-details" }, html.summary("The figures"), table),
  ];
}

async function renderGroupsSection(topic, records) {
  const facet = getSelectedCategory();
  const [totals, test] = [countByFacet(selectAssigned(selection), facet), findTest(facet)];
  const rows = groupByValue(records, facet.codes, facet.values.length).flatMap(
    (groupRecords, index) => {
      const [value, postCount, groupTest] = [
        facet.values[index],
        countPosts(groupRecords),
        getTopicTest(test?.[index], topic),
      ];
      const row = {
        label: formatFacetValue(facet, value),
        scope: buildTopicScope(topic, [facet.key, value]),
        postCount,
        share: groupTest?.shares[1] ?? postCount / totals[index],
        verdict:
          ["Less", "No clear difference", "More"][(groupTest?.direction ?? NaN) + 1] ??
          describeMissingTest(topic, groupTest),
        sentiments: run.hasSentiment ? countByFacet(groupRecords, run.sentimentFacet) : [],
      };
      return totals[index] ? [row] : [];
    },
  );
  const maxShare = computeMax(rows.map((row) => row.share));
  return renderTable({
    id: "groups",
    title: `By ${facet.title}`,
    topic,
    heading: renderControls(renderCategoryMenu()),
    caption: "The topic's share of each group's posts.",
    rows: sortDescending(rows, (row) => row.share),
    pageSize: 8,
    columns: [
      [facet.title, ({ label }) => isolateText(label)],
      ["Posts", ({ postCount, scope }) => renderCount(postCount, scope), "number"],
      ["Share", ({ share }) => formatPercent(share), "number"],
      ["", ({ share }) => renderBar(share / maxShare), "graphic"],
      ["Against the others", ({ verdict }) => verdict],
      ...[0, 2].map(
        (index) =>
          run.hasSentiment && [
            capitalize(SENTIMENTS[index]),
            ({ sentiments, scope }) => renderSentimentShare(sentiments, index, scope),
            "number",
          ],
      ),
    ],
    toMark: ({ label, share }) => ({ label, value: share }),
    toRecord: ({ label, postCount, share, verdict, sentiments }) => ({
      ...describeTopicRecord(topic),
      column: facet.name,
      group: label,
      post_count: postCount,
      share,
      verdict,
      ...describeSentimentRecord(sentiments),
    }),
  });
}
