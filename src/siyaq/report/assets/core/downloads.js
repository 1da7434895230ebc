// Saving files. Tables and charts are labelled with the model and the filter.

const EXPORT_MARGIN = 16;
const CAPTION_LINE_HEIGHT = 18;
const PNG_SCALE = 2;
const MAX_CANVAS_SIDE = 16000;
const EXPORTED_PROPERTIES = [
  ...["fill", "fill-opacity", "stroke", "stroke-width", "stroke-linecap", "stroke-linejoin"],
  ...["opacity", "font-size", "font-weight"],
];

function saveFile(name, blob) {
  const url = URL.createObjectURL(blob);
  html.a({ href: url, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(url), 60000);
}

const buildFileName = (title, extension) =>
  `${
    truncateText(title.toLowerCase(), 60)
      .match(/[\p{L}\p{N}]+/gu)
      ?.join("-") ?? "report"
  }.${extension}`;

/** Quote a cell, and keep a spreadsheet from evaluating text as a formula. */
function formatCsvCell(value) {
  if (typeof value === "number") return Number.isFinite(value) ? `${Number(value.toFixed(6))}` : "";
  const text = `${value ?? ""}`.replace(/^(?='*(?:[\t\r]|\s*[=+\-@]))/, "'");
  return /[",\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

/** Save `records`, which are objects with the same keys. */
function saveCsv({ title, postsLabel }, records) {
  const labels = { model: describeModel(), filter: postsLabel };
  const header = [...Object.keys(records[0] ?? {}), ...Object.keys(labels)];
  const rows = records.map((record) => [...Object.values(record), ...Object.values(labels)]);
  const lines = [header, ...rows].map((cells) => `${cells.map(formatCsvCell).join(",")}\r\n`);
  saveFile(buildFileName(title, "csv"), new Blob(["\ufeff", ...lines], { type: "text/csv" }));
}

/** Return a copy of `chart` that needs no stylesheet: light, with its title and a caption. */
function buildStandaloneChart({ title, caption, postsLabel }, chart) {
  const { width, height } = chart.viewBox.baseVal;
  const textWidth = Math.max(width, 480);
  const wrapText = (text, characterWidth) =>
    text.match(new RegExp(`\\S.{0,${Math.floor(textWidth / characterWidth)}}(?=\\s|$)|\\S+`, "gu"));
  const renderLines = (lines, top, className) =>
    lines.map((line, index) =>
      svg.text({ x: 0, y: top + CAPTION_LINE_HEIGHT * (index + 0.7), class: className }, line),
    );
  const titleLines = wrapText(title, 1.3 * CHARACTER_WIDTH);
  const captionLines = [caption, `Model: ${describeModel()}.`, `Filter: ${postsLabel}.`]
    .filter(Boolean)
    .flatMap((text) => wrapText(text, CHARACTER_WIDTH));
  const chartTop = CAPTION_LINE_HEIGHT * (titleLines.length + 0.5);
  const captionTop = chartTop + height + CAPTION_LINE_HEIGHT / 2;
  const size = {
    width: textWidth + 2 * EXPORT_MARGIN,
    height: captionTop + CAPTION_LINE_HEIGHT * captionLines.length + 2 * EXPORT_MARGIN,
  };
  const root = svg.svg(
    { ...size, viewBox: `0 0 ${size.width} ${size.height}`, class: "chart exported" },
    svg.rect({ ...size, class: "background" }),
    svg.g(
      { transform: `translate(${EXPORT_MARGIN} ${EXPORT_MARGIN})` },
      renderLines(titleLines, 0, "chart-title"),
      svg.g({ transform: `translate(0 ${chartTop})` }, [...chart.cloneNode(true).childNodes]),
      renderLines(captionLines, captionTop),
    ),
  );
  document.body.append(root);
  for (const element of root.querySelectorAll(":not(a, g, title)")) {
    const style = getComputedStyle(element);
    for (const name of EXPORTED_PROPERTIES)
      element.setAttribute(name, style.getPropertyValue(name));
  }
  root.setAttribute(
    "font-family",
    "Arial, 'Noto Sans', 'Noto Sans Arabic', 'Noto Sans CJK SC', sans-serif",
  );
  root.remove();
  for (const link of root.querySelectorAll("a")) link.replaceWith(...link.childNodes);
  for (const target of root.querySelectorAll(".target")) target.remove();
  // XML has no way to write most control characters.
  const markup = new XMLSerializer()
    .serializeToString(root)
    .replace(/[\0-\b\v\f\x0e-\x1f\ufffe\uffff]/g, " ");
  return { ...size, markup: markup.toWellFormed() };
}

function saveSvg(figure, chart) {
  const { markup } = buildStandaloneChart(figure, chart);
  saveFile(buildFileName(figure.title, "svg"), new Blob([markup], { type: "image/svg+xml" }));
}

async function savePng(figure, chart) {
  const { markup, width, height } = buildStandaloneChart(figure, chart);
  const image = html.img({ src: `data:image/svg+xml,${encodeURIComponent(markup)}` });
  await image.decode();
  const scale = Math.min(PNG_SCALE, MAX_CANVAS_SIDE / height);
  const canvas = html.canvas({
    width: Math.round(scale * width),
    height: Math.round(scale * height),
  });
  canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
  canvas.toBlob((blob) => saveFile(buildFileName(figure.title, "png"), blob));
}
