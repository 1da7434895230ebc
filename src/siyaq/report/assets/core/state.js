// The state is stored in the URL fragment, so that bookmarks and Back work.

const FILTER_PREFIX = "filter."; // constraints that hold in every view
const SCOPE_PREFIX = "posts."; // further constraints, on the list of posts
const PERSISTENT_KEYS = new Set(["fit", "language", "examples", "unit", "relevance"]);

let state = {};

const parseFragment = (fragment) => Object.fromEntries(new URLSearchParams(fragment.slice(1)));

/** Return the URL of the state after `changes`. A `view` clears the previous view's own keys. */
function buildUrl(changes, baseState = state) {
  const keptEntries = Object.entries(baseState).filter(
    ([key]) => !changes.view || PERSISTENT_KEYS.has(key) || key.startsWith(FILTER_PREFIX),
  );
  const closedDialog = { post: null, quotation: null };
  const entries = Object.entries({
    ...Object.fromEntries(keptEntries),
    ...closedDialog,
    ...changes,
  });
  return `#${new URLSearchParams(entries.filter(([, value]) => value != null && value !== ""))}`;
}

/** Store the scroll position and the focus in the current history entry, for Back and reloads. */
const saveViewport = () =>
  history.replaceState({ ...history.state, scrollY, focusSelector: getFocusSelector() }, "");

function openUrl(url) {
  saveViewport();
  history.pushState(null, "", url);
  renderPage();
}

// These start from the URL, because `state` lags behind it while a render is pending.
const navigateTo = (changes) => openUrl(buildUrl(changes, parseFragment(location.hash)));

/** Update the state and render it, without adding a history entry. */
function replaceState(changes) {
  history.replaceState(null, "", buildUrl(changes, parseFragment(location.hash)));
  renderPage();
}

/** Return a selector for the focused control that also matches it after it is rendered again. */
function getFocusSelector() {
  const element = document.activeElement;
  if (element?.id) return `#${CSS.escape(element.id)}`;
  const url = element?.getAttribute("href");
  return url ? `main [href="${CSS.escape(url)}"]` : null;
}

const readPrefixedState = (prefix) =>
  Object.entries(state)
    .filter(([key]) => key.startsWith(prefix))
    .map(([key, value]) => [key.slice(prefix.length), value]);

/** Return the state's changes that set these [key, value] `entries` under `prefix`. */
const addKeyPrefix = (prefix, entries) =>
  Object.fromEntries(entries.map(([key, value]) => [prefix + key, value]));
