// Charts and tables, with the buttons that save them. `figure` has a `title`, and optionally a
// `heading` to show instead, a `topic`, a `caption`, and a `postsLabel` if it ignores the filter.

const ALL_POSTS = "all posts";

/** Render a figure's heading, with buttons for `drawChart` and `listRecords` if they are given. */
function renderFigureHeader({ drawChart, listRecords, ...options }) {
  // The reader may type a topic's name between the rendering and the saving.
  const getLabels = ({ title, topic, caption, postsLabel = describeSelection() } = options) => ({
    title: topic ? `${title}: topic ${topic.id} (${getTopicName(topic)})` : title,
    caption,
    postsLabel,
  });
  const renderButton = (format, save) =>
    html.button(
      { onclick: save, "aria-label": `Save “${getLabels().title}” as ${format}` },
      format,
    );
  return html.div(
    { class: "figure-header" },
    html.h3(options.heading ?? isolateText(options.title)),
    html.div(
      { class: "save-buttons" },
      drawChart && [
        renderButton("SVG", () => saveSvg(getLabels(), drawChart())),
        renderButton("PNG", () => savePng(getLabels(), drawChart())),
      ],
      listRecords && renderButton("CSV", async () => saveCsv(getLabels(), await listRecords())),
    ),
  );
}

const renderFigure = (figure, ...content) =>
  html.section(
    { id: figure.id },
    renderFigureHeader(figure),
    content.length ? content : figure.drawChart(),
    figure.caption && renderNote(figure.caption),
  );

/** Return how many rows the list `id` shows, which its "Show more" button increases. */
const getRowLimit = (id, pageSize) => Number(state[`rows.${id}`]) || pageSize;

function renderMoreButton(id, rowCount, pageSize) {
  const limit = getRowLimit(id, pageSize);
  const showMore = () => replaceState({ [`rows.${id}`]: limit + Math.max(pageSize, 25) });
  return (
    rowCount > limit &&
    html.p(
      { class: "more" },
      html.button({ id: `more-${id}`, onclick: showMore }, "Show more"),
      html.small(`${formatCount(limit)} of ${formatCount(rowCount)}`),
    )
  );
}

/**
 * Render a table as a figure. A column is [title, render, class], and `render` may be asynchronous.
 * `toRecord` gives a row of the CSV file, and `toMark` a row of the saved chart.
 */
async function renderTable({
  rows,
  columns,
  toRecord,
  toMark,
  pageSize = 25,
  className,
  ...figure
}) {
  const usedColumns = columns.filter(Boolean);
  const visibleRows = rows.slice(0, getRowLimit(figure.id, pageSize));
  const renderRow = async (row) => {
    const cells = await Promise.all(usedColumns.map(([, render]) => render(row)));
    return html.tr(
      usedColumns.map(([title, , cellClass], index) =>
        html.td({ class: cellClass, "data-title": title }, cells[index]),
      ),
    );
  };
  const headers = usedColumns.map(([title, , cellClass]) =>
    title
      ? html.th({ scope: "col", class: cellClass }, isolateText(title))
      : html.td({ class: cellClass }),
  );
  const table = html.table(
    { class: className, "aria-label": figure.title },
    html.thead(html.tr(headers)),
    html.tbody(await Promise.all(visibleRows.map(renderRow))),
  );
  const drawChart =
    toMark && (() => drawRowChart(figure.title, visibleRows.map(toMark), figure.formatValue));
  return renderFigure(
    { drawChart, listRecords: () => rows.map(toRecord), ...figure },
    html.div({ class: "scroll" }, table),
    renderMoreButton(figure.id, rows.length, pageSize),
  );
}
