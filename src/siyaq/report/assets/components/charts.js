// Scales and axes of the SVG charts. Their links are also in tables, for the keyboard.

const CHARACTER_WIDTH = 6.6; // in pixels: a little above the mean, at the size of a chart's text

const createLinearScale =
  ([low, high], [from, to]) =>
  (x) =>
    high === low ? (from + to) / 2 : from + ((x - low) / (high - low)) * (to - from);
const formatCoordinates = (pairs) =>
  pairs.map(([x, y]) => `${x.toFixed(1)},${y.toFixed(1)}`).join(" ");
const formatTick = (value) => `${Number(value.toPrecision(6))}`.replace("-", "−");
const formatPercentTick = (value) => `${formatTick(100 * value)}%`;

const createChart = (width, height, label, ...children) =>
  svg.svg(
    {
      viewBox: `0 0 ${width} ${height}`,
      width,
      class: "chart",
      role: "group",
      "aria-label": label,
    },
    children,
  );

/** Return a width that fits the viewport, so that the chart's text is not scaled. */
const getChartWidth = (limit) => Math.min(limit, document.documentElement.clientWidth - 32);

const drawText = (x, y, text, anchor = "middle", className = null) =>
  svg.text({ x, y, "text-anchor": anchor, class: className }, text);

/** Wrap a mark in a link if there is a `url`, and give it a tooltip. */
const drawLink = (url, tooltip, ...marks) =>
  (url ? svg.a : svg.g)({ href: url, tabindex: url && -1 }, svg.title(tooltip), marks);

/** Return evenly spaced round values whose range covers `values`. */
function computeTicks(values, maxSteps = 4) {
  const [low, high] = computeExtent(values);
  const rawStep = (high - low || Math.abs(high) || 1) / maxSteps;
  const magnitude = 10 ** Math.floor(Math.log10(rawStep));
  const step = magnitude * [1, 2, 5, 10].find((factor) => factor * magnitude >= rawStep * 0.999);
  const first = Math.floor(low / step);
  const length = Math.max(Math.ceil(high / step) - first, 1) + 1;
  return Array.from({ length }, (_, index) => Number(((first + index) * step).toPrecision(10)));
}

const drawGridLines = (values, y, left, right, formatLabel) =>
  values.map((value) => [
    svg.line({ class: "grid", x1: left, x2: right, y1: y(value), y2: y(value) }),
    drawText(left - 6, y(value) + 4, formatLabel(value), "end"),
  ]);

/** Draw axes that cover the [x, y] `pairs`. `drawContent` receives the 2 scales. */
function drawPlot(pairs, xTitle, yTitle, drawContent) {
  const [width, height, left] = [getChartWidth(540), 300, 48];
  const [xs, ys] = [0, 1].map((axis) => computeTicks(pairs.map((pair) => pair[axis])));
  const x = createLinearScale(computeExtent(xs), [left, width - 24]);
  const y = createLinearScale(computeExtent(ys), [height - 44, 32]);
  return createChart(
    width,
    height,
    `${yTitle} against ${xTitle}`,
    drawGridLines(ys, y, left, width - 24, formatTick),
    xs.map((value) => drawText(x(value), height - 24, formatTick(value))),
    drawText(width - 24, height - 4, xTitle, "end", "axis"),
    drawText(0, 14, yTitle, "start", "axis"),
    drawContent(x, y),
  );
}
