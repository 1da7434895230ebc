// The Curation view: the reader's edits, and the file that gives them to the next run.

const CURATION_FILE_NAME = "curation.yaml";

async function renderCurationView() {
  const heading = html.h2("Curation");
  if (!canCurate()) {
    return [
      heading,
      renderNotice(
        "A curation applies only to the selected model: ",
        html.a({ href: buildFitUrl(0) }, formatFitTitle(run.fits[0])),
        ".",
      ),
    ];
  }
  const saveCuration = () =>
    saveFile(CURATION_FILE_NAME, new Blob([formatCurationFile()], { type: "application/yaml" }));
  const renderEdit = (edit) =>
    html.li(
      html.span(isolateText(describeEdit(edit))),
      html.button(
        { onclick: () => undoEdit(edit), "aria-label": `Undo: ${describeEdit(edit)}` },
        "Undo",
      ),
    );
  const counts = countByTopic(selection);
  return [
    heading,
    html.p(
      { class: "lead" },
      "Edits apply at once in every view. To apply them to the run's files and tests, save the file beside the config, add ",
      html.code(`curation: ${CURATION_FILE_NAME}`),
      " to the config, and run again. Nothing is retrained.",
    ),
    !isStorageAvailable &&
      renderNotice(
        "This browser does not let the page store edits, so save the file before you close or reload it.",
      ),
    html.p(
      html.button(
        { id: "save-curation", class: "primary", onclick: saveCuration },
        `Save ${CURATION_FILE_NAME}`,
      ),
    ),
    html.div(
      { class: "columns wide" },
      renderSection(
        "Edits made in this browser",
        edits.length
          ? html.ul({ id: "edits", class: "rows" }, edits.map(renderEdit))
          : renderNote(
              "None yet. Name, merge or drop topics below, or in Topics, where words can also be hidden.",
            ),
      ),
      renderSection(
        "The file",
        html.pre({ id: "curation-file", tabindex: 0 }, formatCurationFile()),
        renderNote(
          "It includes the curation that the run has already applied. To undo that, edit the file.",
        ),
      ),
    ),
    await renderTable({
      id: "curated-topics",
      title: "Topics",
      className: "curation",
      rows: sortDescending(topics, (topic) => counts[topic.index]),
      columns: [
        ["Topic", (topic) => renderTopicLink(topic, renderWordList(getTopWords(topic, 6)))],
        ["Posts", (topic) => renderCount(counts[topic.index], buildTopicScope(topic)), "number"],
        ["Name, merge or drop", renderCurationControls],
      ],
      toRecord: (topic) => ({
        ...describeTopicRecord(topic),
        post_count: counts[topic.index],
        fitted_topics: topic.members.join(" "),
      }),
    }),
  ];
}
