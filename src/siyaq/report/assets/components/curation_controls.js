// The controls that name, merge and drop a topic.

const canCurate = () => Boolean(fit.modelId);

/** Store a name at each keystroke. Rendering again would discard the click that ends the typing. */
function updateTopicName(renderedTopic, name) {
  nameTopic(renderedTopic.id, name);
  Object.assign(renderedTopic, findTopic(renderedTopic.id));
  for (const element of document.querySelectorAll(`[data-topic="${renderedTopic.id}"]`)) {
    element.textContent = getTopicName(renderedTopic);
  }
  updateTabs();
  getElement("curation-file")?.replaceChildren(formatCurationFile());
}

const renderNameInput = (topic) =>
  html.input({
    id: `name-${topic.id}`,
    dir: "auto",
    maxlength: MAX_NAME_LENGTH,
    "aria-label": `Name of topic ${topic.id}`,
    placeholder: "Name this topic",
    value: topic.isNamed ? topic.name : "",
    oninput: ({ target }) => updateTopicName(topic, target.value),
    onkeydown: (event) => event.key === "Enter" && !event.isComposing && renderPage(),
  });

const listNeighbours = (topic) =>
  [...new Set((topic.neighbours ?? []).map(findTopic))].filter((other) => other && other !== topic);

function renderMergeControls(topic) {
  if (topics.length < 2) return null;
  const neighbours = listNeighbours(topic);
  const others = topics.filter((other) => other !== topic && !neighbours.includes(other));
  const renderOptions = (label, options) =>
    options.length > 0 &&
    html.optgroup(
      { label },
      options.map((other) =>
        html.option({ value: other.id }, truncateText(formatTopicLabel(other), 60)),
      ),
    );
  const mergeTopic = () => addEdit({ type: "merge", id: topic.id, targetId: Number(menu.value) });
  const mergeButton = html.button(
    { id: `merge-${topic.id}`, disabled: true, onclick: mergeTopic },
    "Merge",
  );
  const menu = html.select(
    {
      id: `merge-target-${topic.id}`,
      "aria-label": `Merge topic ${topic.id} into`,
      onchange: () => (mergeButton.disabled = !menu.value),
    },
    html.option({ value: "" }, "Merge into…"),
    renderOptions("Nearest", neighbours),
    renderOptions("Other topics", others),
  );
  const dropTopic = () => addEdit({ type: "drop", id: topic.id });
  return [menu, mergeButton, html.button({ id: `drop-${topic.id}`, onclick: dropTopic }, "Drop")];
}

const renderCurationControls = (topic) =>
  html.div({ class: "curation-controls" }, renderNameInput(topic), renderMergeControls(topic));
