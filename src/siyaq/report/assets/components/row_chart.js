// Charts with a row for each value.

/** Draw a row for each {label, value}: a bar, or a point with its interval from `low` to `high`. */
function drawRowChart(title, marks, formatValue = formatPercentTick, width = 720) {
  const labelWidth = CHARACTER_WIDTH * computeMax(marks.map(({ label }) => label.length + 3));
  const [left, rowHeight] = [Math.ceil(Math.min(0.45 * width, labelWidth + 10)), 22];
  const bottom = rowHeight * marks.length + 4;
  const ticks = computeTicks(
    marks
      .flatMap(({ value, low, high }) => [0, low ?? value, high ?? value])
      .filter(Number.isFinite),
  );
  const x = createLinearScale(computeExtent(ticks), [left, width - 24]);
  const drawRow = ({ label, value, low, high }, index) => {
    const y = rowHeight * (index + 0.5);
    const bar = {
      x: Math.min(x(0), x(value)),
      y: y - 6,
      width: Math.abs(x(value) - x(0)),
      height: 12,
    };
    return [
      drawText(
        left - 10,
        y + 4,
        `\u200e${truncateText(label, Math.floor((left - 10) / CHARACTER_WIDTH))}`,
        "end",
        "axis",
      ),
      Number.isFinite(value) &&
        (low == null ? svg.rect({ class: "dot", ...bar }) : drawInterval(x, y, value, low, high)),
    ];
  };
  return createChart(
    width,
    bottom + 22,
    title,
    ticks.map((tick) => [
      svg.line({ class: tick ? "grid" : "zero", x1: x(tick), x2: x(tick), y1: 0, y2: bottom }),
      drawText(x(tick), bottom + 16, formatValue(tick)),
    ]),
    marks.map(drawRow),
  );
}

const drawInterval = (x, y, value, low, high) => [
  low != null && svg.line({ class: "line", x1: x(low), x2: x(high), y1: y, y2: y }),
  svg.circle({ class: "dot", cx: x(value), cy: y, r: 3.5 }),
];

/** Draw `value` and its interval in a table's cell, on the scale `limits` that its rows share. */
function drawErrorBar(value, low, high, limits) {
  const x = createLinearScale(limits, [5, 125]);
  return svg.svg(
    { viewBox: "0 0 130 20", width: 130, class: "chart", "aria-hidden": true },
    svg.line({ class: "zero", x1: x(0), x2: x(0), y1: 0, y2: 20 }),
    Number.isFinite(value) && drawInterval(x, 10, value, low, high),
  );
}
