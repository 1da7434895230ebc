// The reader's edits. They are stored in the browser under the model's id, and are replayed on the
// run's curated topics. An edit is {type, id} with `name` or `targetId`, or {type, word}.

const MAX_NAME_LENGTH = 200;

let edits = [];
let curatedFit; // the selected model, which is the only one that a curation applies to
let isStorageAvailable = true;

const getStorageKey = () => `siyaq-curation:${curatedFit.modelId}`;

const writeEdits = () => localStorage.setItem(getStorageKey(), JSON.stringify(edits));

function loadEdits() {
  if (!curatedFit.modelId) return;
  try {
    // An edit that the run has already applied has no effect, and is discarded.
    const storedEdits = JSON.parse(localStorage.getItem(getStorageKey())) ?? [];
    edits = applyEdits(storedEdits, curatedFit).effectiveEdits;
    if (edits.length < storedEdits.length) writeEdits();
  } catch {
    isStorageAvailable = false;
  }
}

function storeEdits(newEdits) {
  edits = applyEdits(newEdits, curatedFit).effectiveEdits;
  updateTopics();
  try {
    writeEdits();
  } catch {
    isStorageAvailable = false;
  }
}

/** Return the topics after `candidateEdits`, and those of the edits that changed anything. */
function applyEdits(candidateEdits, baseFit = fit) {
  const topicsById = new Map(
    baseFit.topics.map((topic, column) => [topic.id, { ...topic, column }]),
  );
  const effectiveEdits = candidateEdits.filter((edit) =>
    EDIT_HANDLERS[edit.type](topicsById, edit),
  );
  return { topics: [...topicsById.values()], effectiveEdits };
}

/** Each handler changes the map of topics, and returns whether it did. */
const EDIT_HANDLERS = {
  name(topicsById, { id, name }) {
    const topic = topicsById.get(id);
    if (!topic || !name || (topic.isNamed && topic.name === name)) return false;
    return Object.assign(topic, { name, isNamed: true });
  },

  merge(topicsById, { id, targetId }) {
    const [source, target] = [topicsById.get(id), topicsById.get(targetId)];
    if (!source || !target) return false;
    if (source.isNamed && !target.isNamed)
      Object.assign(target, { name: source.name, isNamed: true });
    Object.assign(target, poolWords(target, source), {
      members: [...target.members, ...source.members],
      isMergedInPage: true,
    });
    return topicsById.delete(id);
  },

  drop: (topicsById, { id }) => topicsById.size > 1 && topicsById.delete(id),

  hide(topicsById, { word }) {
    const isHidden = ([form]) => form.toLowerCase() === word.toLowerCase();
    const affected = [...topicsById.values()].filter((topic) =>
      Object.values(topic.words).flat().some(isHidden),
    );
    for (const topic of affected) {
      const labels = Object.values(topic.words)
        .flat()
        .filter(isHidden)
        .flatMap(([form, gloss]) => [form, gloss]);
      const lists = Object.entries(topic.words).map(([code, words]) => [
        code,
        words.filter((entry) => !isHidden(entry)),
      ]);
      topic.words = Object.fromEntries(lists);
      if (topic.isNamed) continue;
      const parts = topic.name.split(TITLE_SEPARATOR).filter((part) => !labels.includes(part));
      topic.name = parts.join(TITLE_SEPARATOR) || `Topic ${topic.id}`;
    }
    return affected.length > 0;
  },
};

/** Return the `words` and `tokens` of 2 topics together. */
function poolWords(first, second) {
  const [words, tokens] = [{}, {}];
  for (const code of Object.keys({ ...first.words, ...second.words })) {
    const entries = [first, second].flatMap((topic) => topic.words[code] ?? []);
    words[code] = Array.from(Map.groupBy(entries, ([form]) => form).values(), (group) =>
      group[0].with(2, computeSum(group.map((entry) => entry[2]))),
    );
    tokens[code] = (first.tokens[code] ?? 0) + (second.tokens[code] ?? 0);
  }
  return { words, tokens };
}

/** Name a topic. An empty `name` restores the run's. */
function nameTopic(id, name) {
  const otherEdits = edits.filter((edit) => edit.type !== "name" || edit.id !== id);
  storeEdits([...otherEdits, { type: "name", id, name: name.trim().replace(/\s+/g, " ") }]);
}

/** Apply `edit`, and offer to undo it. */
function addEdit(edit) {
  const undoButton = html.button({ onclick: () => undoEdit(edit) }, "Undo");
  showStatus(isolateText(describeEdit(edit)), undoButton);
  storeEdits([...edits, edit]);
  renderPage();
}

function undoEdit(edit) {
  storeEdits(edits.filter((otherEdit) => otherEdit !== edit));
  showStatus("The edit is undone.");
  renderPage();
}

function describeEdit({ type, id, targetId, name, word }) {
  const formatTopic = (topicId) =>
    `topic ${topicId} (${curatedFit.topics.find((topic) => topic.id === topicId).name})`;
  if (type === "hide") return `Hid the word “${word}”`;
  if (type === "name") return `Named ${formatTopic(id)} “${name}”`;
  return type === "drop"
    ? `Dropped ${formatTopic(id)}`
    : `Merged ${formatTopic(id)} into ${formatTopic(targetId)}`;
}

/** Return the YAML of the curation that the run applied, followed by the reader's edits. */
function formatCurationFile() {
  const { curation, modelId } = curatedFit;
  const listEdits = (type) => edits.filter((edit) => edit.type === type);
  // JSON is YAML, except for some unprintable characters.
  const formatValue = (value) =>
    JSON.stringify(value).replace(
      /[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]/g,
      (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`,
    );
  const names = { ...curation.names };
  for (const { id, name } of listEdits("name")) names[id] = name;
  for (const topic of topics) if (topic.isNamed) names[topic.id] = topic.name;
  const nameLines = Object.entries(names).map(([id, name]) => `\n  ${id}: ${formatValue(name)}`);
  const lists = {
    merge: [...curation.merge, ...listEdits("merge").map(({ id, targetId }) => [targetId, id])],
    drop: [...curation.drop, ...listEdits("drop").map(({ id }) => id)],
    hide_words: [...curation.hide_words, ...listEdits("hide").map(({ word }) => word)],
  };
  const lines = Object.entries(lists).map(
    ([key, items]) => `${key}: [${items.map(formatValue).join(", ")}]`,
  );
  return [`model: ${modelId}`, `names:${nameLines.join("") || " {}"}`, ...lines, ""].join("\n");
}
