// The Methods view: what was read, and a text to cite for the chosen model.

function listMethodParagraphs() {
  const countEdits = (type, noun) =>
    formatQuantity(edits.filter((edit) => edit.type === type).length, noun);
  const editSummary =
    canCurate() &&
    edits.length > 0 &&
    `In the report, we then named ${countEdits("name", "topic")}, merged ${countEdits("merge", "topic")} into others, dropped ` +
      `${countEdits("drop", "topic")} and hid ${countEdits("hide", "word")}, which left ${formatQuantity(topics.length, "topic")}. ` +
      "The tests predate these edits.";
  return [...fit.methods.paragraphs, editSummary].filter(Boolean);
}

async function copyMethods() {
  try {
    await navigator.clipboard.writeText(listMethodParagraphs().join("\n\n"));
    showStatus("The methods text is copied.");
  } catch {
    getSelection().selectAllChildren(getElement("methods-text"));
    showStatus("The browser refused to copy. The text is selected: press Ctrl+C or ⌘C.");
  }
}

async function renderMethodsView() {
  return html.div(
    { class: "prose" },
    html.h2("Data and methods"),
    run.isPrivate &&
      renderNotice(
        "This report was made to be passed on. It holds no post's text or id, no quotation or list of names, and no label or kept column. ",
        "The topics' words omit those in fewer than 5 distinct posts and those detected as a person's name. It does hold counts by language and date.",
      ),
    !run.isPrivate &&
      run.heldCount < run.postCount &&
      renderNotice(
        `To stay within its size limit, this page holds the texts of ${formatCount(run.heldCount)} of the ${formatQuantity(run.postCount, "post")}: `,
        "each topic's most probable ones, and a random sample. ",
        html.code("siyaq search"),
        " covers them all.",
      ),
    html.section(
      html.div(
        { class: "figure-header" },
        html.h3("Methods"),
        html.button({ id: "copy-methods", onclick: copyMethods }, "Copy"),
      ),
      html.div(
        { id: "methods-text" },
        listMethodParagraphs().map((text) => html.p(text)),
      ),
    ),
    await renderTable({
      id: "status-counts",
      title: "What was read",
      postsLabel: ALL_POSTS,
      caption: "For the selected model. Its post_topics.parquet gives the outcome of every row.",
      rows: run.statusCounts,
      columns: [
        ["Language", ([language]) => getLanguageName(language)],
        ["Outcome", ([, status]) => (status === "ok" ? "modelled" : `left out: ${status}`)],
        ["Rows", ([, , rowCount]) => formatCount(rowCount), "number"],
      ],
      toRecord: ([language, status, rowCount]) => ({ language, status, row_count: rowCount }),
    }),
    await renderTable({
      id: "settings",
      title: "Settings and versions",
      postsLabel: ALL_POSTS,
      rows: fit.methods.settings,
      columns: [
        ["Section", ([name]) => name],
        ["Settings", ([, text]) => text],
      ],
      toRecord: ([section, settings]) => ({ section, settings }),
    }),
  );
}
