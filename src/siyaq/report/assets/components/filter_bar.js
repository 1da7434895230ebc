// The filter that holds in every view. Its controls are created once, so that they keep the focus.

const NARROW_VIEWPORT = "(max-width: 700px)";

function createFilterBar() {
  const setFilter = (key, value) => navigateTo({ [FILTER_PREFIX + key]: value });
  const renderFacetMenu = (facet) =>
    renderMenu(
      facet.title,
      `filter-${facet.key}`,
      [["", "All"], ...facet.values.map((value) => [value, formatFacetValue(facet, value)])],
      "",
      (value) => setFilter(facet.key, value),
    );
  const renderDateInput = (label, key) =>
    renderField(
      label,
      html.input({
        id: `filter-${key}`,
        type: "date",
        // A year that is being typed, such as 0020, is not yet a choice.
        onchange: ({ target }) => target.value.startsWith("0") || setFilter(key, target.value),
      }),
    );
  const controls = [
    ...run.filterFacets.map(renderFacetMenu),
    run.days.length > 1 &&
      html.div(
        { class: "date-range" },
        renderDateInput("Dates from", "from"),
        renderDateInput("to", "to"),
      ),
  ].filter(Boolean);
  replaceContent(
    getElement("filter-bar"),
    controls.length > 0 &&
      html.details(
        { open: !matchMedia(NARROW_VIEWPORT).matches },
        html.summary("Filter"),
        renderControls(controls),
      ),
    html.div({ id: "filter-summary" }),
  );
}

function updateFilterBar() {
  const values = Object.fromEntries(readValidConstraints(FILTER_PREFIX));
  for (const control of getElement("filter-bar").querySelectorAll("select, input")) {
    const value = values[control.id.slice("filter-".length)] ?? "";
    if (control.value !== value) control.value = value;
  }
  const clearedState = addKeyPrefix(
    FILTER_PREFIX,
    Object.keys(values).map((key) => [key, null]),
  );
  replaceContent(
    getElement("filter-summary"),
    filter.length > 0 && [
      html.strong(renderPostCount(countPosts(selection), [])),
      renderConstraintChips(FILTER_PREFIX),
      html.a({ id: "clear-filter", href: buildUrl(clearedState) }, "Clear the filter"),
    ],
    isLimitedToHeld(filter) && html.small(`Counts are of ${describeHeldPosts()}.`),
  );
}

/** Render the constraints under `prefix`, each as a link that removes it. */
function renderConstraintChips(prefix) {
  const constraints = readConstraints(prefix);
  const renderChip = (constraint) => {
    const removedKeys = constraint[0] === "name" ? ["name", "toward"] : [constraint[0]];
    const changes = addKeyPrefix(prefix, [
      ...constraints,
      ...removedKeys.map((key) => [key, null]),
    ]);
    const text = describeConstraint(constraint);
    return html.li(
      html.a({ href: buildUrl(changes), "aria-label": `Remove: ${text}` }, isolateText(text), " ×"),
    );
  };
  return html.ul({ class: "chips constraints" }, constraints.map(renderChip));
}
