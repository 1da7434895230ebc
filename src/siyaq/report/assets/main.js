// Routing, the header, and the start of the page.

const SEARCH_DELAY_MS = 300;
const QUERY_KEY = `${SCOPE_PREFIX}query`;

await loadRun();
curatedFit = await loadFit(0);

const VIEWS = [
  { key: "overview", title: "Overview", render: renderOverview },
  { key: "topics", title: "Topics", render: renderTopicsView },
  run.calendars.length > 0 && { key: "trends", title: "Over time", render: renderTrendsView },
  run.categories.length > 0 && { key: "compare", title: "Compare", render: renderCompareView },
  hasBlock("effects") && { key: "effects", title: "Effects", render: renderEffectsView },
  run.hasMentions && { key: "names", title: "Names", render: renderNamesView },
  { key: "posts", title: "Posts", render: renderPostsView, hasNoTab: run.isPrivate },
  !run.isPrivate && { key: "curation", title: "Curation", render: renderCurationView },
  { key: "trust", title: "Trust", render: renderTrustView },
  hasBlock("senses") && { key: "senses", title: "Senses", render: renderSensesView },
  { key: "methods", title: "Methods", render: renderMethodsView },
].filter(Boolean);

const getView = () => VIEWS.find(({ key }) => key === state.view) ?? VIEWS[0];

function updateTabs() {
  const renderTab = ({ key, title }) =>
    html.a(
      {
        id: `tab-${key}`,
        href: buildUrl({ view: key }),
        "aria-current": key === getView().key && "page",
      },
      title,
      key === "curation" &&
        edits.length > 0 &&
        html.span({ class: "tag" }, formatQuantity(edits.length, "edit")),
    );
  replaceContent(getElement("tabs"), VIEWS.filter((view) => !view.hasNoTab).map(renderTab));
}

function updateHeader() {
  const fitOptions = run.fits.map((other, index) => [
    index,
    formatFitTitle(other) + (index ? "" : " (selected)"),
  ]);
  const languages = [
    ...new Set(["en", ...fit.topics.flatMap((topic) => Object.keys(topic.words))]),
  ];
  replaceContent(
    getElement("choices"),
    fitOptions.length > 1 &&
      renderMenu("Model", "menu-fit", fitOptions, fit.index, (index) =>
        openUrl(buildFitUrl(index)),
      ),
    languages.length > 1 &&
      renderStateMenu(
        "Topic titles in",
        "language",
        languages.map((code) => [code, getLanguageName(code)]),
        state.language ?? "en",
      ),
  );
  const searchInput = getElement("search");
  if (!searchTimer) searchInput.value = state[QUERY_KEY] ?? "";
  updateTabs();
}

/** Return a title that tells this state from the others, in bookmarks and the history. */
function buildTitle() {
  const view = getView();
  const choices = ["by", "group", "against", "from", "to", "formula", "term", "type", "find"].map(
    (key) => state[key],
  );
  return [
    getElement("post-dialog").open && getElement("post-title").textContent,
    view.key === "topics" && formatTopicLabel(getSelectedTopic()),
    view.title,
    ...choices,
    ...[...readConstraints(SCOPE_PREFIX), ...filter].map(describeConstraint),
    fit.index > 0 && formatFitTitle(fit),
    getElement("report-title").textContent,
  ]
    .filter(Boolean)
    .join(" · ");
}

let renderedState = null;
let renderQueue = Promise.resolve();
let pendingRenderCount = 0;
let searchTimer = null;

/** Render the URL's state. Renders share the module's variables, so they run one at a time. */
function renderPage(viewport = null) {
  getElement("view").ariaBusy = true;
  pendingRenderCount++;
  renderQueue = renderQueue
    .then(() => pendingRenderCount === 1 && renderState(viewport))
    .catch((error) => {
      replaceContent(
        getElement("view"),
        renderNotice(`The page could not show this view: ${error.message}`),
      );
      reportError(error);
    })
    .then(() => (getElement("view").ariaBusy = --pendingRenderCount > 0));
}

async function renderState(viewport) {
  state = parseFragment(location.hash);
  const changedKeys = Object.keys({ ...state, ...renderedState }).filter(
    (key) => state[key] !== renderedState?.[key],
  );
  const isDialogChange =
    renderedState &&
    changedKeys.length > 0 &&
    changedKeys.every((key) => ["post", "quotation"].includes(key));
  if (isDialogChange) {
    if (state.post && !viewport) history.replaceState({ isDialog: true }, "");
  } else {
    await renderView(changedKeys, viewport);
  }
  await updatePostDialog();
  renderedState = state;
  document.title = buildTitle();
}

async function renderView(changedKeys, viewport) {
  fit = await loadFit(
    /^\d+$/.test(state.fit) && state.fit < run.fits.length ? Number(state.fit) : 0,
  );
  updateTopics();
  filter = readConstraints(FILTER_PREFIX);
  selection = await selectRecords(filter, run.records);
  const content = await getView().render();

  const focusSelector = viewport?.focusSelector ?? getFocusSelector();
  const listScrollTop = getElement("topic-list")?.scrollTop ?? 0;
  const openDetails = [...document.querySelectorAll("main details[open]")].map(({ id }) => id);
  const previousScrollY = scrollY;
  if (!state.post) getElement("post-dialog").close();
  updateHeader();
  updateFilterBar();
  replaceContent(getElement("view"), content);
  for (const id of openDetails) getElement(id)?.toggleAttribute("open", true);
  revealSelectedTopic(listScrollTop);
  const focusTarget = focusSelector && document.querySelector(focusSelector);
  if (renderedState) (focusTarget || getElement("view")).focus({ preventScroll: true });

  const isNewPage = changedKeys.some((key) => key === "view" || key.startsWith(SCOPE_PREFIX));
  scrollTo(0, viewport?.scrollY ?? (isNewPage ? 0 : previousScrollY));
  const detail = getElement("detail");
  if (detail && !viewport && state.topic && changedKeys.includes("topic")) {
    const { top } = detail.getBoundingClientRect();
    if (top < 0 || top > innerHeight / 2) detail.scrollIntoView();
    detail.focus({ preventScroll: true });
  }
}

function revealSelectedTopic(scrollTop) {
  const list = getElement("topic-list");
  if (!list) return;
  const { offsetTop, offsetHeight } = list.querySelector("[aria-current]");
  list.scrollTop = Math.min(
    offsetTop,
    Math.max(scrollTop, offsetTop + offsetHeight - list.clientHeight),
  );
}

function cancelSearch() {
  clearTimeout(searchTimer);
  searchTimer = null;
}

function submitSearch() {
  cancelSearch();
  const changes = { view: "posts", [QUERY_KEY]: getElement("search").value };
  (state[QUERY_KEY] ? replaceState : navigateTo)(changes);
}

function addEventListeners() {
  getElement("search").addEventListener("input", () => {
    clearTimeout(searchTimer);
    searchTimer = setTimeout(submitSearch, SEARCH_DELAY_MS);
  });
  getElement("search-form").addEventListener("submit", (event) => {
    event.preventDefault();
    submitSearch();
  });
  getElement("skip").addEventListener("click", () => getElement("view").focus());
  const dialog = getElement("post-dialog");
  dialog.addEventListener("cancel", (event) => {
    event.preventDefault();
    closePostDialog();
  });
  document.addEventListener("click", (event) => {
    const url = event.target.closest("a[href^='#']")?.getAttribute("href");
    if (!url || event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    cancelSearch();
    openUrl(url);
  });
  addEventListener("popstate", ({ state: viewport }) => renderPage(viewport ?? { scrollY: 0 }));
  addEventListener("scrollend", saveViewport);
  // Another tab has edited the same model.
  addEventListener("storage", ({ key }) => {
    if (key !== getStorageKey()) return;
    loadEdits();
    renderPage();
  });
}

history.scrollRestoration = "manual";
replaceContent(
  getElement("subtitle"),
  interleaveSeparator(
    [
      run.unsampledCount
        ? `a sample of ${formatCount(run.postCount)} out of ${formatQuantity(run.postCount + run.unsampledCount, "post")}`
        : formatQuantity(run.postCount, "post"),
      run.days.length > 0 &&
        [...new Set([run.days[0], run.days.at(-1)])].map(formatDate).join(" to "),
      run.isPrivate
        ? "texts left out"
        : run.heldCount < run.postCount && `${formatCount(run.heldCount)} held in this page`,
    ],
    " · ",
  ),
);
loadEdits();
createFilterBar();
addEventListeners();
renderPage(history.state);
