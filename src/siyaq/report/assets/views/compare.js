// The Compare view: every topic in 2 groups of posts.

const UNLINKED_MODELS = new Set(["lda", "seq", "coi", "cox"]);

/** Return the chosen column, or the first one that the filter does not fix. */
const getSelectedCategory = () =>
  run.categories.find((facet) => facet.key === state.by) ??
  run.categories.find((facet) => !filter.some(([key]) => key === facet.key)) ??
  run.categories[0];

const renderCategoryMenu = () =>
  renderStateMenu(
    "By",
    "by",
    run.categories.map(({ key, title }) => [key, title]),
    getSelectedCategory().key,
    { group: null, against: null },
  );

async function renderCompareView() {
  const facet = getSelectedCategory();
  const counts = countByFacet(selectAssigned(selection), facet);
  const usedIndices = sortDescending(
    [...counts.keys()].filter((index) => counts[index]),
    (index) => counts[index],
  );
  const heading = html.h2("How groups differ");
  if (usedIndices.length < 2) {
    return [
      heading,
      renderControls(renderCategoryMenu()),
      renderNotice("Fewer than 2 groups have posts that pass the filter."),
    ];
  }
  const findIndex = (value, indices) => indices.find((index) => facet.values[index] === value);
  const groupIndex = findIndex(state.group, usedIndices) ?? usedIndices[0];
  const otherIndices = usedIndices.filter((index) => index !== groupIndex);
  const isOnlyOther = otherIndices.length === 1;
  const otherIndex = isOnlyOther ? otherIndices[0] : findIndex(state.against, otherIndices);
  const createGroupSide = (index) => {
    const value = facet.values[index];
    return createSide(
      formatFacetValue(facet, value),
      [[facet.key, value]],
      facet.kind === "language" && value,
    );
  };
  const sides = await Promise.all([
    otherIndex === undefined
      ? createSide("The others", [[`!${facet.key}`, facet.values[groupIndex]]])
      : createGroupSide(otherIndex),
    createGroupSide(groupIndex),
  ]);
  const testRows =
    isOnlyOther || otherIndex === undefined
      ? findTest(facet)?.[groupIndex]
      : findPairTest(facet, otherIndex, groupIndex);
  const listOptions = (indices) =>
    indices.map((index) => [
      facet.values[index],
      `${formatFacetValue(facet, facet.values[index])} (${formatQuantity(counts[index], "post")})`,
    ]);
  const otherOptions = [
    ...(isOnlyOther ? [] : [["", "all the others"]]),
    ...listOptions(otherIndices),
  ];
  return [
    heading,
    renderControls(
      renderCategoryMenu(),
      renderStateMenu("Group", "group", listOptions(usedIndices), facet.values[groupIndex]),
      renderStateMenu("Against", "against", otherOptions, facet.values[otherIndex] ?? ""),
    ),
    facet.kind === "language" &&
      UNLINKED_MODELS.has(fit.model) &&
      renderNotice(
        `The model ${fit.model} does not link languages, so each gets topics of its own. To compare languages, use mixture or concept.`,
      ),
    await renderComparison(sides, testRows, [
      `More in ${sides[1].title}`,
      `Less in ${sides[1].title}`,
      "No clear difference",
    ]),
  ];
}
