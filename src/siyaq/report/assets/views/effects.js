// The Effects view: the run's regressions of topic shares on covariates.

const CLEAR_VERDICTS = new Set(["positive", "negative"]);
const CURVES_PER_PAGE = 6;
const SPLINE_TERM = /\)\[\d+\]/;

async function renderEffectsView() {
  const formulas = await loadBlock("effects");
  const heading = html.h2("Effects");
  if (fit.index)
    return [
      heading,
      renderNotice(
        `Effects were estimated only for the selected model: ${formatFitTitle(run.fits[0])}.`,
      ),
    ];
  const effect = formulas.find(({ formula }) => formula === state.formula) ?? formulas[0];
  const terms = sortDescending(Object.keys(effect.terms), (term) =>
    term === "Intercept" ? -2 : -SPLINE_TERM.test(term),
  );
  const term = terms.find((other) => other === state.term) ?? terms[0];
  const estimatedTopics = topics.filter(hasEstimates);
  return [
    heading,
    renderControls(
      renderStateMenu(
        "Formula",
        "formula",
        formulas.map(({ formula }) => [formula, formula]),
        effect.formula,
        { term: null },
      ),
      renderStateMenu(
        "Term",
        "term",
        terms.map((other) => [other, other]),
        term,
      ),
    ),
    renderNote(
      `Each topic's share was regressed on this formula over ${formatQuantity(effect.postCount, "post")}`,
      effect.clusteredBy && [", with errors clustered by ", isolateText(effect.clusteredBy)],
      ".",
      SPLINE_TERM.test(term) &&
        " One term of a spline says little by itself: read the curves below.",
    ),
    filter.length > 0 &&
      renderNotice(
        "Effects were estimated on all the posts, so the filter does not apply to them.",
      ),
    estimatedTopics.length < topics.length &&
      renderNotice("Topics merged here are left out: they are not tested until the next run."),
    await renderTermTable(effect, term, estimatedTopics),
    effect.curves.map((curve, index) =>
      renderCurves(effect, curve, `curves-${index}`, estimatedTopics),
    ),
  ];
}

function renderTermTable(effect, term, estimatedTopics) {
  const rows = estimatedTopics
    .filter((topic) => effect.terms[term][topic.id])
    .map((topic) => {
      const [verdict, value, standardError, low, high, qValue] = effect.terms[term][topic.id];
      return {
        topic,
        value,
        standardError,
        low,
        high,
        qValue,
        verdict,
      };
    });
  const limits = computeExtent(
    rows.flatMap(({ value, low, high }) => [0, low ?? value, high ?? value]),
  );
  const describeVerdict = ({ verdict, qValue }) =>
    verdict === "untestable"
      ? "Could not be tested"
      : `${capitalize(verdict)}, ${formatQValue(qValue)}`;
  return renderTable({
    id: "terms",
    title: `Effect of ${term} in ${effect.formula}`,
    heading: ["Effect of ", isolateText(term)],
    postsLabel: ALL_POSTS,
    caption:
      "Percentage points of a topic's share, with 95% intervals. Clear effects hold at a false discovery rate of 5%.",
    rows: sortDescending(
      sortDescending(rows, (row) => Math.abs(row.value)),
      (row) => CLEAR_VERDICTS.has(row.verdict),
    ),
    pageSize: 12,
    columns: [
      ["Topic", ({ topic }) => renderTopicLink(topic)],
      ["Effect", ({ value }) => formatPoints(value), "number"],
      [
        "95% interval",
        ({ low, high }) => formatInterval(low, high, formatPoints),
        "number optional",
      ],
      ["", ({ value, low, high }) => drawErrorBar(value, low, high, limits), "graphic"],
      ["Verdict", describeVerdict],
    ],
    formatValue: formatPointsTick,
    toMark: (row) => ({ ...row, label: formatTopicLabel(row.topic) }),
    toRecord: ({ topic, value, standardError, low, high, qValue, verdict }) => ({
      formula: effect.formula,
      term,
      ...describeTopicRecord(topic),
      estimate: value,
      std_error: standardError,
      ci_low: low,
      ci_high: high,
      q_value: qValue,
      verdict,
    }),
  });
}

/** Render each topic's fitted share along 1 variable, those that vary most first. */
function renderCurves(effect, { variable, kind, by, points }, id, estimatedTopics) {
  const listPoints = (topic) =>
    (points[topic.id] ?? []).map(([group, value, share, low, high]) => ({
      group,
      value,
      share,
      low,
      high,
    }));
  const measureRange = (topic) =>
    computeExtent(listPoints(topic).map((point) => point.share)).reduce((low, high) => high - low);
  const orderedTopics = sortDescending(
    estimatedTopics.filter((topic) => points[topic.id]),
    measureRange,
  );
  const locatePoint = (point) =>
    kind === "date"
      ? { ...point, position: Date.parse(point.value), label: formatDate(point.value.slice(0, 10)) }
      : {
          ...point,
          position: Number(point.value),
          label: formatTick(Number(Number(point.value).toPrecision(4))),
        };
  const drawCurve = (topic, title) => {
    if (kind === "category") {
      const marks = listPoints(topic).map(({ group, value, share, low, high }) => ({
        label: group ? `${value}, ${group}` : value,
        value: share,
        low,
        high,
      }));
      return drawRowChart(title, marks, formatPercentTick, getChartWidth(560));
    }
    const groups = Map.groupBy(listPoints(topic).map(locatePoint), (point) => point.group);
    return drawLineChart(
      title,
      Array.from(groups, ([label, groupPoints]) => ({ label, points: groupPoints })),
      { maxStep: Infinity, maxWidth: 560 },
    );
  };
  const renderCurve = (topic) => {
    const title = `Fitted share of topic ${formatTopicLabel(topic)} by ${variable}, from ${effect.formula}`;
    return renderFigure({
      title,
      heading: renderTopicLink(topic),
      postsLabel: ALL_POSTS,
      drawChart: () => drawCurve(topic, title),
      listRecords: () =>
        listPoints(topic).map(({ group, value, share, low, high }) => ({
          formula: effect.formula,
          ...describeTopicRecord(topic),
          variable,
          value,
          by,
          by_value: group,
          share,
          ci_low: low,
          ci_high: high,
        })),
    });
  };
  return html.section(
    { id },
    html.h3("Fitted shares by ", isolateText(variable), by && [" and ", isolateText(by)]),
    renderNote(
      "With 95% intervals, averaged over the other variables. The topics that vary most come first.",
    ),
    html.div(
      { class: "columns wide" },
      orderedTopics.slice(0, getRowLimit(id, CURVES_PER_PAGE)).map(renderCurve),
    ),
    renderMoreButton(id, orderedTopics.length, CURVES_PER_PAGE),
  );
}
