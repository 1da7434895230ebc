// The Trust view: convergence, model selection, and each topic's scores.

const CONVERGENCE_TOLERANCE = 0.01; // log likelihood per token, over the last 10% of the sweeps

const METRIC_DESCRIPTIONS = {
  coherence: "Whether a topic's top ten words occur in the same posts (NPMI), from −1 to 1",
  exclusivity: "How far a topic's top words belong to it alone, from 0 to 1",
  subject_f:
    "For each label, the F measure of its best topic, averaged. A post with no topic is a miss",
  joined: "The fraction of the labels in 2 languages whose languages share their main topic",
  conflated: "The fraction of posts that share a topic with another language's different subject",
  stability: "How closely other seeds find the same topics, from 0 to 1",
  log_likelihood: "Fit per token; compare it only within one kind of model",
  modelled: "The share of the rows that were modelled",
  seconds: "Time spent sampling",
  precision: "Precision of the posts' main topics against their labels",
  recall: "Recall of the posts' main topics against their labels",
  f_measure: "F of the posts' main topics against their labels",
  macro_f: "The same F, with every label weighing alike",
  nmi: "Normalised mutual information of main topics and labels",
  mixed: "How far languages share their topics",
  transfer: "Accuracy of labels learnt in the first language, on the second",
  mates: "How often a post's nearest in the other language is its translation",
  consensus: "The same measure for the seeds' consensus",
  held_out: "Fit to posts that a further model did not see",
};
const describeMetric = (metric) =>
  METRIC_DESCRIPTIONS[metric] ??
  Object.entries(METRIC_DESCRIPTIONS).find(([name]) => metric.startsWith(name))?.[1];

async function renderTrustView() {
  return [
    html.h2("How far to trust these topics"),
    renderNote("These scores describe the models as they were fitted, on all the posts."),
    html.div({ class: "columns wide" }, renderModelSelectionSection(), renderConvergenceSection()),
    await renderTopicScoresSection(),
    run.scores.length > 0 && (await renderMetricsSection()),
  ];
}

function renderConvergenceSection() {
  const selectedTrace = fit.traces[fit.seed];
  if (!selectedTrace?.length) return null;
  const traces = Object.entries(fit.traces);
  const [sweeps, finalValue] = selectedTrace.at(-1);
  const earlierPoint = selectedTrace.findLast(([sweep]) => sweep <= 0.9 * sweeps);
  const message = !earlierPoint
    ? "There were too few sweeps to tell whether the fit has levelled off."
    : `Since sweep ${formatCount(earlierPoint[0])} of ${formatCount(sweeps)} the fit has changed by ` +
      `${formatFixed(finalValue - earlierPoint[1], 3)}: ` +
      (finalValue - earlierPoint[1] < CONVERGENCE_TOLERANCE
        ? `a gain of less than ${CONVERGENCE_TOLERANCE} means that it has about levelled off.`
        : "it is still rising, so more iterations may change the topics.");
  const drawTraces = (x, y) =>
    traces.map(([seed, trace]) =>
      svg.polyline(
        {
          class: seed === `${fit.seed}` ? "line" : "line other",
          points: formatCoordinates(
            [trace[0], ...trace].map(([sweep, value]) => [x(sweep), y(value)]),
          ),
        },
        svg.title(`Seed ${seed}`),
      ),
    );
  const drawChart = () =>
    drawPlot(
      traces.flatMap(([, trace]) => trace),
      "sweeps",
      "Log likelihood per token",
      drawTraces,
    );
  return renderFigure(
    {
      id: "convergence",
      title: "Convergence",
      postsLabel: ALL_POSTS,
      caption: `A sudden step marks the end of the warm-up, or the first re-estimate of the priors.${traces.length > 1 ? ` The report shows seed ${fit.seed}; the other seeds are grey.` : ""}`,
      drawChart,
      listRecords: () =>
        traces.flatMap(([seed, trace]) =>
          trace.map(([sweep, value]) => ({ seed, sweep, log_likelihood: value })),
        ),
    },
    drawChart(),
    html.p(message),
  );
}

function renderModelSelectionSection() {
  const marks = run.fits.flatMap(({ model, fittedCount }, index) => {
    const scores = run.scores.find(
      (entry) => entry.model === model && entry.fittedCount === fittedCount,
    )?.scores;
    return scores?.coherence
      ? [
          {
            model,
            fittedCount,
            index,
            pair: [scores.coherence, scores.exclusivity].map(computeMean),
          },
        ]
      : [];
  });
  const [selectedFit] = run.fits;
  const reason = html.p(
    { id: "recommendation" },
    `The run selected ${formatFitTitle(selectedFit)}. `,
    selectedFit.model === "mixture"
      ? "This model finds the number of topics from the data."
      : selectedFit.reason,
  );
  const title = "Models and numbers of topics";
  if (marks.length < 2) {
    return renderSection(
      title,
      reason,
      renderNote("To compare others, list several in the config, as in topics: [10, 20, 50]."),
    );
  }
  const drawMarkers = (x, y) => {
    const labelPositions = [];
    return sortDescending(marks, ({ pair }) => pair[1]).map(
      ({ model, fittedCount, index, pair }) => {
        const [cx, cy] = [x(pair[0]), y(pair[1])];
        const isOccupied = (labelY) =>
          labelPositions.some(([a, b]) => Math.abs(a - cx) < 56 && Math.abs(b - labelY) < 12);
        let labelY = isOccupied(cy - 9) ? cy + 17 : cy - 9;
        while (isOccupied(labelY)) labelY += 12;
        labelPositions.push([cx, labelY]);
        return drawLink(
          buildFitUrl(index),
          formatFitTitle(run.fits[index]),
          svg.g(
            { class: index === fit.index ? "marker current" : "marker" },
            svg.circle({ cx, cy, r: 5 }),
          ),
          drawText(cx, labelY, `${model} ${fittedCount}`),
        );
      },
    );
  };
  const drawChart = () =>
    drawPlot(
      marks.map(({ pair }) => pair),
      "coherence",
      "Exclusivity",
      drawMarkers,
    );
  return renderFigure(
    {
      title,
      postsLabel: ALL_POSTS,
      caption: "Up and to the right is better. Read the topics of the best few before you choose.",
      drawChart,
      listRecords: () =>
        marks.map(({ model, fittedCount, pair }) => ({
          fitted_model: model,
          topics: fittedCount,
          coherence: pair[0],
          exclusivity: pair[1],
        })),
    },
    drawChart(),
    reason,
  );
}

async function renderTopicScoresSection() {
  const scoredRows = topics
    .filter(getTopicScores)
    .map((topic) => ({ topic, ...getTopicScores(topic) }));
  if (!scoredRows.length) return null;
  const hasStability = scoredRows[0].stability !== null;
  const rows = sortDescending(scoredRows, (row) => -(hasStability ? row.stability : row.coherence));
  const stableCount = rows.filter((row) => row.stability >= MIN_STABILITY).length;
  const drawMarkers = (x, y) =>
    rows.map((row) =>
      drawTopicMarker(row.topic, x(row.coherence), y(row.exclusivity), rows.length > 60 ? 3 : 9),
    );
  const createScoreColumn = (key) => [capitalize(key), (row) => formatFixed(row[key], 2), "number"];
  return html.div(
    { class: "columns wide" },
    renderFigure({
      id: "stability",
      title: "Coherence and exclusivity of each topic",
      postsLabel: ALL_POSTS,
      drawChart: () =>
        drawPlot(
          rows.map((row) => [row.coherence, row.exclusivity]),
          "coherence",
          "Exclusivity",
          drawMarkers,
        ),
      caption: !fit.isSampled
        ? "This model uses no random numbers. A small topic may still change when posts are added."
        : hasStability
          ? `${formatCount(stableCount)} of ${formatQuantity(rows.length, "topic")} come back under the other seeds with a stability of ${MIN_STABILITY} or more. Rest findings on those.`
          : "With one seed, chance may have shaped any topic. Set seeds: [1, 2, 3] to see which ones come back.",
    }),
    await renderTable({
      id: "topic-scores",
      title: "Topics, weakest first",
      postsLabel: ALL_POSTS,
      caption: rows.length < topics.length && "Merged topics have no scores.",
      rows,
      pageSize: 10,
      columns: [
        ["Topic", ({ topic }) => renderTopicLink(topic)],
        ...["coherence", "exclusivity"].map(createScoreColumn),
        hasStability && createScoreColumn("stability"),
      ],
      toRecord: ({ topic, ...scores }) => ({ ...describeTopicRecord(topic), ...scores }),
    }),
  );
}

function renderMetricsSection() {
  const formatScore = (value) => formatFixed(value, 3);
  const getTitle = ({ model, fittedCount }) => `${model} ${fittedCount}`;
  const renderCell = (values) =>
    values && [
      formatScore(computeMean(values)),
      new Set(values).size > 1 && html.small(formatInterval(...computeExtent(values), formatScore)),
    ];
  return renderTable({
    id: "measures",
    title: "All measures",
    postsLabel: ALL_POSTS,
    caption:
      "From evaluation.csv: the mean over the seeds, and their range. Where there are labels, kmeans is a baseline.",
    rows: [...new Set(run.scores.flatMap(({ scores }) => Object.keys(scores)))],
    pageSize: Infinity,
    columns: [
      ["Measure", (metric) => [metric, html.small(describeMetric(metric))]],
      ...run.scores.map((entry) => [
        getTitle(entry),
        (metric) => renderCell(entry.scores[metric]),
        "number",
      ]),
    ],
    toRecord: (metric) => ({
      metric,
      ...Object.fromEntries(
        run.scores.map((entry) => [getTitle(entry), computeMean(entry.scores[metric] ?? [])]),
      ),
    }),
  });
}
