// Charts of shares over time, or along another variable.

const SERIES_COLOR_COUNT = 8;
const MIN_CHARTED_POSTS = 10;
const MIN_POOLED_POSTS = 30;

/** Draw a line and a band through points of {position, share, low, high}. */
function drawSeries(points, x, y, maxStep = 1) {
  const segments = []; // a missing period is a gap
  points.forEach((point, index) => {
    if (!index || point.position - points[index - 1].position > maxStep) segments.push([]);
    segments.at(-1).push(point);
  });
  const locate = (key) => (point) => [x(point.position), y(point[key] ?? point.share)];
  return segments.map((segment) => [
    segment[0].low != null &&
      svg.polygon({
        class: segment.length > 1 ? "band" : "band single",
        points: formatCoordinates([
          ...segment.map(locate("high")),
          ...segment.map(locate("low")).reverse(),
        ]),
      }),
    svg.polyline({
      class: "line",
      points: formatCoordinates([segment[0], ...segment].map(locate("share"))),
    }),
  ]);
}

const countPeriodPosts = (periods) => computeSum(periods.map(({ total }) => total));

/** Omit the periods with so few posts that their shares would set the scale, unless most are such. */
function selectChartedPeriods(points) {
  const largePoints = points.filter(({ total }) => total >= MIN_CHARTED_POSTS);
  return countPeriodPosts(largePoints) > 0.8 * countPeriodPosts(points) && largePoints.length > 1
    ? largePoints
    : points;
}

/** Pool adjacent periods until each point has enough posts for its share to be more than noise. */
function poolPeriods(points) {
  const minCount = Math.min(MIN_POOLED_POSTS, countPeriodPosts(points) / 4);
  const pools = [[]];
  for (const point of points) {
    if (countPeriodPosts(pools.at(-1)) >= minCount) pools.push([]);
    pools.at(-1).push(point);
  }
  if (countPeriodPosts(pools.at(-1)) < minCount) pools.at(-2).push(...pools.pop());
  const averageKey = (pool, key) =>
    computeSum(pool.map((point) => point[key] * point.total)) / countPeriodPosts(pool);
  return pools.map((pool) => ({
    position: averageKey(pool, "position"),
    share: averageKey(pool, "share"),
  }));
}

function drawSparkline(periods) {
  const points = poolPeriods(periods);
  const x = createLinearScale(computeExtent(points.map((point) => point.position)), [4, 126]);
  const y = createLinearScale([0, computeMax(points.map((point) => point.share)) || 1], [31, 3]);
  return svg.svg(
    { viewBox: "0 0 130 34", width: 130, class: "chart sparkline", "aria-hidden": true },
    svg.line({ class: "grid", x1: 0, x2: 130, y1: 31, y2: 31 }),
    drawSeries(points, x, y, Infinity),
  );
}

/**
 * Draw each {label, points} of `series`. A point also has a `label`, and may have a `url` and a
 * `tooltip`. `volumes` are such points with a `postCount`, which are drawn as bars below.
 */
function drawLineChart(title, series, { volumes = [], maxStep = 1, maxWidth = 800 } = {}) {
  const points = series.flatMap((line) => line.points);
  const [width, left] = [getChartWidth(maxWidth), 46];
  const legend = series[0].label ? layOutLegend(series, width) : { marks: [], height: 0 };
  const plotBottom = legend.height + 180;
  const baseline = plotBottom + (volumes.length ? 44 : 0);
  const x = createLinearScale(computeExtent(points.map((point) => point.position)), [
    left + 14,
    width - 36,
  ]);
  const ys = computeTicks([
    0,
    ...points.flatMap(({ share, low, high }) => [low ?? share, high ?? share]),
  ]);
  const y = createLinearScale(computeExtent(ys), [plotBottom, legend.height + 10]);
  const barWidth = Math.max(1, Math.min(24, 0.7 * (x(1) - x(0)) || 24));
  const maxVolume = computeMax(volumes.map((volume) => volume.postCount));
  const drawVolume = ({ position, postCount, url, tooltip }) => {
    const height = Math.max(2, (30 * postCount) / maxVolume);
    return drawLink(
      url,
      tooltip,
      svg.rect({
        class: "bar",
        x: x(position) - barWidth / 2,
        y: baseline - height,
        width: barWidth,
        height,
      }),
    );
  };
  const drawPoint = ({ position, share, url, tooltip }) => {
    const center = { cx: x(position), cy: y(share) };
    return (
      url &&
      drawLink(
        url,
        tooltip,
        svg.circle({ class: "target", ...center, r: Math.max(3, barWidth / 2) }),
        svg.circle({ class: "dot", ...center, r: barWidth < 10 ? 2 : 3.5 }),
      )
    );
  };
  let lastLabelX = -Infinity;
  const drawLabel = ({ position, label }) => {
    if (x(position) - lastLabelX < CHARACTER_WIDTH * label.length + 14) return null;
    lastLabelX = x(position);
    return drawText(lastLabelX, baseline + 17, label);
  };
  return createChart(
    width,
    baseline + 24,
    title,
    legend.marks,
    drawGridLines(ys, y, left, width - 8, formatPercentTick),
    volumes.length > 0 && [drawText(left - 6, baseline, "posts", "end"), volumes.map(drawVolume)],
    series.map((line, index) =>
      svg.g(
        { class: getSeriesClass(index) },
        drawSeries(line.points, x, y, maxStep),
        line.points.map(drawPoint),
      ),
    ),
    series[0].points.map(drawLabel),
  );
}

const getSeriesClass = (index) => `series-${index % SERIES_COLOR_COUNT}`;

function layOutLegend(series, width) {
  let [x, y] = [0, 12];
  const marks = series.map(({ label }, index) => {
    const text = truncateText(label, 40);
    const entryWidth = 34 + CHARACTER_WIDTH * text.length;
    if (x && x + entryWidth > width) [x, y] = [0, y + 18];
    const mark = svg.g(
      { class: getSeriesClass(index) },
      svg.rect({ class: "dot", x, y: y - 9, width: 10, height: 10 }),
      drawText(x + 15, y, `\u200e${text}`, "start", "axis"),
    );
    x += entryWidth;
    return mark;
  });
  return { marks, height: y + 10 };
}
