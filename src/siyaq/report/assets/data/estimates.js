// Looking up the tests that the run computed. The page counts posts, but tests nothing itself.

/** Return the run's test of `facet` under the filter, or undefined. See estimates.py for keys. */
function findTest(facet, pair = []) {
  if (filter.length > 1) return undefined;
  const [key, value] = filter[0] ?? [];
  const filterFacet = run.categories.find((category) => category.key === key);
  if (key && !filterFacet) return undefined;
  const filterKey = key ? `${filterFacet.index}:${filterFacet.values.indexOf(value)}` : "";
  return fit.tests[`${facet.index}|${filterKey}|${pair}`] ?? undefined;
}

/** Return whether the run's estimates describe `topic`, which a merge in the page changes. */
const hasEstimates = (topic) => !topic.isMergedInPage;

/** Parse [direction, q, difference, low, high, first share, second share]. */
function parseDifference(values) {
  const [direction, qValue, difference, low, high, ...shares] = values;
  return { direction, qValue, difference, low, high, shares };
}

/** Return `topic`'s test from `rows`, which has a row for each of the run's topics. */
const getTopicTest = (rows, topic) =>
  rows && hasEstimates(topic) ? parseDifference(rows[topic.column]) : undefined;

/** Return the rows that compare the facet's value at index `second` with that at `first`. */
function findPairTest(facet, first, second) {
  const rows = findTest(
    facet,
    [first, second].toSorted((a, b) => a - b),
  )?.[0];
  const negate = (value) => value && -value;
  return first < second
    ? rows
    : rows?.map(([direction, q, difference, low, high, ...shares]) => [
        negate(direction),
        q,
        negate(difference),
        negate(high),
        negate(low),
        ...shares.toReversed(),
      ]);
}

/** Return a function from a topic to its count and share in each period that has posts. */
function createTimeSeriesGetter(calendar) {
  const totals = countByFacet(selectAssigned(selection), calendar);
  const [test, recordsByTopic] = [findTest(calendar), groupByTopic(selection)];
  const testIndices = new Map(test?.periods.map((period, index) => [period, index]));
  return (topic) => {
    const counts = countByFacet(recordsByTopic[topic.index], calendar);
    return calendar.values.flatMap((period, index) => {
      const [postCount, total] = [counts[index], totals[index]];
      const estimate = hasEstimates(topic) && test?.shares[topic.column][testIndices.get(period)];
      const [share, low, high] = estimate || [postCount / total];
      return total
        ? [{ period, position: calendar.positions[index], postCount, total, share, low, high }]
        : [];
    });
  };
}

/** Say why `topic` has no test. `test` is undefined if the run computed none. */
function describeMissingTest(topic, test) {
  if (!hasEstimates(topic)) return "Merged here: not tested until the next run";
  return test ? "Could not be tested" : "Not tested";
}
