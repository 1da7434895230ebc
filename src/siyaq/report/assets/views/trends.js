// The Over time view: which topics rose and fell.

const CHARTED_TOPIC_COUNT = 5;

/** Return the 2 halves of the filtered posts in time, or null if they are all of 1 period. */
async function splitPeriods(calendar) {
  const counts = countByFacet(selectAssigned(selection), calendar);
  const offsets = computeOffsets(counts);
  const candidates = [...counts.keys()].filter((index) => counts[index] && offsets[index]);
  if (!candidates.length) return null;
  const test = findTest(calendar);
  const [balancedIndex] = sortDescending(
    candidates,
    (index) => -Math.abs(2 * offsets[index] - offsets.at(-1)),
  );
  const period = test?.split ?? calendar.values[balancedIndex];
  const [firstDay, splitLabel] = [shiftDay(period, 0), formatDate(period)];
  const sides = await Promise.all([
    createSide(`Before ${splitLabel}`, [["to", shiftDay(firstDay, -1)]]),
    createSide(`From ${splitLabel} on`, [["from", firstDay]]),
  ]);
  return { sides, splitLabel, testRows: test?.changes };
}

const describePeriodRecord = (topic, { period, postCount, total, share, low, high }) => ({
  ...describeTopicRecord(topic),
  period,
  post_count: postCount,
  period_post_count: total,
  share,
  ci_low: low,
  ci_high: high,
});

/** Return the figure of `series` of {topic, points}, in which each point links to its posts. */
function createTrendFigure(calendar, series, title, isOfOneTopic) {
  const hasIntervals = series.length === 1 && series[0].points[0].low != null;
  const describePoint = (topic, { period, position, postCount, share, low, high }) => ({
    position,
    share,
    ...(hasIntervals && { low, high }),
    label: formatDate(period),
    url: buildPostsUrl(buildTopicScope(topic, ...buildPeriodConstraints(calendar, period))),
    tooltip: `${formatTopicLabel(topic)}\n${formatFacetValue(calendar, period)}: ${formatPercent(share)}, ${formatQuantity(postCount, "post")}`,
  });
  const chartedPoints = selectChartedPeriods(series[0].points);
  const omittedCount = series[0].points.length - chartedPoints.length;
  const omissionNote = omittedCount
    ? ` Not drawn: ${formatQuantity(omittedCount, calendar.name)} with under ${MIN_CHARTED_POSTS} posts.`
    : "";
  const volumes = chartedPoints.map(({ period, position, total }) => ({
    position,
    postCount: total,
    url: buildPostsUrl([["topic", "any"], ...buildPeriodConstraints(calendar, period)]),
    tooltip: `${formatFacetValue(calendar, period)}: ${formatQuantity(total, "post")} with a topic`,
  }));
  const lines = series.map(({ topic, points }) => ({
    label: isOfOneTopic ? null : formatTopicLabel(topic),
    points: selectChartedPeriods(points).map((point) => describePoint(topic, point)),
  }));
  return {
    id: "trend",
    title,
    caption: `Share of the posts${hasIntervals ? ", with its 95% interval" : ""}. ${describeCalendar(calendar)}${omissionNote}`,
    drawChart: () => drawLineChart(title, lines, { volumes, maxWidth: isOfOneTopic ? 810 : 1230 }),
    listRecords: () =>
      series.flatMap(({ topic, points }) =>
        points.map((point) => describePeriodRecord(topic, point)),
      ),
  };
}

/** Return the indices of the 2 periods that the reader chose, the earlier first, or null. */
function getChosenPeriods(calendar, usedIndices) {
  const [from, to] = [state.from, state.to].map((period) =>
    usedIndices.find((index) => calendar.values[index] === period),
  );
  if (from === undefined && to === undefined) return null;
  return [from ?? usedIndices[0], to ?? usedIndices.at(-1)].sort((a, b) => a - b);
}

async function renderTrendsView() {
  const calendar = getSelectedCalendar();
  const calendarMenu = renderCalendarMenu({ from: null, to: null });
  const heading = html.h2("What rose and what fell");
  const halves = await splitPeriods(calendar);
  if (!halves) {
    return [
      heading,
      renderControls(calendarMenu),
      renderNotice(`Fewer than 2 ${calendar.name}s have posts that pass the filter.`),
    ];
  }
  const counts = countByFacet(selectAssigned(selection), calendar);
  const usedIndices = [...counts.keys()].filter((index) => counts[index]);
  const pair = getChosenPeriods(calendar, usedIndices);
  const periods = pair?.map((index) => calendar.values[index]);
  const sides = pair
    ? await Promise.all(
        periods.map((period) =>
          createSide(formatFacetValue(calendar, period), buildPeriodConstraints(calendar, period)),
        ),
      )
    : halves.sides;
  const testRows = pair ? findPairTest(calendar, ...pair) : halves.testRows;
  const options = usedIndices.map((index) => [
    calendar.values[index],
    `${formatFacetValue(calendar, calendar.values[index])} (${formatQuantity(counts[index], "post")})`,
  ]);
  const renderPeriodMenu = (label, key, side) =>
    renderMenu(
      label,
      `menu-${key}`,
      [
        ["", `${halves.sides[side].title} (${formatQuantity(halves.sides[side].total, "post")})`],
        ...options,
      ],
      periods?.[side] ?? "",
      (period) =>
        navigateTo(
          period
            ? { from: periods?.[0], to: periods?.[1], [key]: period }
            : { from: null, to: null },
        ),
    );
  const controls = renderControls(
    calendarMenu,
    renderPeriodMenu("From", "from", 0),
    renderPeriodMenu("To", "to", 1),
  );
  if (pair && pair[0] === pair[1])
    return [heading, controls, renderNotice("Choose 2 different periods.")];

  const getTimeSeries = createTimeSeriesGetter(calendar);
  const rows = sortByDifference(compareSides(sides, testRows));
  const clearRows = rows.filter((row) => row.direction);
  const chartTitle = clearRows.length
    ? "The largest clear changes"
    : "The largest differences, which may be chance";
  const series = (clearRows.length ? clearRows : rows)
    .slice(0, CHARTED_TOPIC_COUNT)
    .map(({ topic }) => ({ topic, points: getTimeSeries(topic) }));
  const countDays = (side) =>
    countByValue(side.records, run.dayCodes, run.days.length).filter(Boolean).length;
  return [
    heading,
    controls,
    pair &&
      calendar.name !== "day" &&
      renderNote(
        `There are posts on ${formatQuantity(countDays(sides[0]), "day")} of the first ${calendar.name} and ${formatCount(countDays(sides[1]))} of the second. A few days may reflect one event.`,
      ),
    renderFigure(createTrendFigure(calendar, series, chartTitle, false)),
    await renderComparison(sides, testRows, ["Rose", "Fell", "No clear change"], getTimeSeries),
  ];
}
