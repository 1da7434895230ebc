// The Posts view: the posts behind a count, or those that a search finds.

const POSTS_PER_PAGE = 20;
const BREAKDOWN_TOPIC_COUNT = 8;

async function renderPostsView() {
  const scope = readConstraints(SCOPE_PREFIX);
  const query = state[`${SCOPE_PREFIX}query`] ?? Object.fromEntries(filter).query;
  const matchingTopics =
    query && !scope.some(([key]) => key === "topic") ? await findTopicsByWords(query) : [];
  const topicSection =
    matchingTopics.length > 0 &&
    renderSection(
      "Topics with these words",
      html.ul(
        { id: "matching-topics", class: "rows" },
        matchingTopics
          .slice(0, BREAKDOWN_TOPIC_COUNT)
          .map((topic) => html.li(renderTopicLink(topic))),
      ),
    );
  if (run.isPrivate) {
    return [
      html.h2("Search"),
      renderNote(
        "This report holds no post, so a search covers only the topics' names, words and glosses.",
      ),
      topicSection || renderNotice("No topic matches."),
    ];
  }
  const records = await selectRecords(scope);
  const [postCount, heldRecords] = [countPosts(records), selectHeld(records)];
  const constraints = [...filter, ...scope];
  const search = query && run.heldCount > 0 && (await searchPosts(query));
  const sortKeys = {
    ...(search && { "best match": (record) => search.scores[record] }),
    ...(scope.some(([key]) => key === "topic") && {
      "most probable": (record) => fit.percentages[record],
    }),
    ...(run.dayCodes && {
      newest: (record) => run.dayCodes[record],
      oldest: (record) => -(run.dayCodes[record] || run.days.length + 1),
    }),
    random: () => 0,
  };
  const order = Object.hasOwn(sortKeys, state.sort) ? state.sort : Object.keys(sortKeys)[0];
  const ordered = sortRecords(heldRecords, sortKeys[order]);
  const canJoinFilter = scope.every(
    ([key, value]) => (Object.fromEntries(filter)[key] ?? value) === value,
  );
  const filterUrl = buildUrl({ view: "overview", ...addKeyPrefix(FILTER_PREFIX, scope) });
  return [
    html.h2({ id: "post-count" }, formatQuantity(postCount, "post")),
    scope.length > 0 &&
      html.div(
        { class: "scope" },
        renderConstraintChips(SCOPE_PREFIX),
        postCount > 0 &&
          canJoinFilter &&
          html.a({ id: "use-as-filter", href: filterUrl }, "Use as the filter of every view"),
      ),
    search &&
      search.translations.length > 0 &&
      html.p(
        { id: "translations", class: "note" },
        "Also searched for ",
        interleaveSeparator(
          search.translations.map((text) => isolateText(text)),
          ", ",
        ),
        ".",
      ),
    (isLimitedToHeld(constraints) || heldRecords.length < postCount) &&
      renderNotice(
        isLimitedToHeld(constraints)
          ? `This covers ${describeHeldPosts()}. `
          : `The page holds ${formatCount(heldRecords.length)} of these. `,
        "For every post, use ",
        html.code("siyaq search"),
        " on the run's results.",
      ),
    html.div(
      { class: "results" },
      heldRecords.length > 0
        ? renderFigure(
            {
              id: "posts",
              title: "Posts",
              heading: renderControls(
                renderStateMenu(
                  "Order",
                  "sort",
                  Object.keys(sortKeys).map((key) => [key, key]),
                  order,
                ),
              ),
              postsLabel: describeSelection(scope, true),
              listRecords: async () => (await loadPosts(ordered)).map(describePostRecord),
            },
            await renderPostList(
              ordered.subarray(0, getRowLimit("posts", POSTS_PER_PAGE)),
              constraints,
            ),
            renderMoreButton("posts", ordered.length, POSTS_PER_PAGE),
          )
        : renderNote(postCount ? "" : "No post matches."),
      html.div(postCount > 0 && renderBreakdowns(records, scope), topicSection),
    ),
  ];
}

/** Render `records` as posts, or as quotations if that is what the constraints select. */
async function renderPostList(records, constraints) {
  const { speaker, quoted, topic: topicId } = Object.fromEntries(constraints);
  if (speaker || quoted) {
    const quotations = (await listQuotations(records)).filter(
      (quotation) => !speaker || quotation.speaker?.name === speaker,
    );
    return Promise.all(quotations.map(renderQuotation));
  }
  const locateMatches = await createMatchLocator(constraints);
  return (await loadPosts(records)).map((post) => {
    const topic = !findTopic(topicId) && getPostTopic(post);
    return renderPost(
      post,
      locateMatches(post.text),
      topic && html.a({ href: buildTopicUrl(topic) }, `${topic.id} `, renderTopicName(topic)),
    );
  });
}

function describePostRecord(post) {
  const topic = getPostTopic(post);
  const record = {
    id: post.id,
    date: post.day,
    language: post.language,
    topic: topic?.id,
    topic_name: topic && getTopicName(topic),
    sentiment: post.sentiment,
    text: post.text,
  };
  const isReserved = (name) => name in record || ["model", "filter"].includes(name);
  const columns = post.columns.map(([name, value]) => [
    isReserved(name) ? `source_${name}` : name,
    value,
  ]);
  return Object.fromEntries([...Object.entries(record), ...columns]);
}

/** Render how `records` divide by topic, language and sentiment. Each count narrows the list. */
function renderBreakdowns(records, scope) {
  const renderBreakdown = (title, key, entries) => {
    const rows = sortDescending(
      entries.filter((entry) => entry.postCount),
      (entry) => entry.postCount,
    );
    const renderRow = ({ label, value, postCount }) =>
      html.li(
        html.span(label),
        html.span({ class: "number" }, renderCount(postCount, [...scope, [key, value]])),
      );
    return (
      rows.length > 1 &&
      renderSection(
        title,
        html.ul({ class: "rows" }, rows.slice(0, BREAKDOWN_TOPIC_COUNT).map(renderRow)),
      )
    );
  };
  const renderFacet = (facet) =>
    renderBreakdown(
      facet.title,
      facet.key,
      countByFacet(records, facet).map((postCount, index) => ({
        postCount,
        value: facet.values[index],
        label: formatFacetValue(facet, facet.values[index]),
      })),
    );
  const topicEntries = countByTopic(records).map((postCount, index) => ({
    postCount,
    value: topics[index].id,
    label: renderTopicLink(topics[index]),
  }));
  return [
    renderBreakdown("Their main topics", "topic", topicEntries),
    [run.languageFacet, run.sentimentFacet].filter(Boolean).map(renderFacet),
  ];
}

/** Return the topics whose name, top words or glosses match `query`. */
async function findTopicsByWords(query) {
  const { required, simplified } = await parseQuery(query);
  const patterns = required.map((clause) =>
    compilePhrases(clause.flatMap(({ phrases }) => phrases)),
  );
  const listLabels = (topic) => [
    topic.name,
    ...Object.keys(topic.words).flatMap((code) =>
      rankWords(topic, code).flatMap(({ form, gloss }) => [form, gloss]),
    ),
  ];
  const texts = foldTexts(
    topics.map((topic) => listLabels(topic).join(" ")),
    simplified,
  );
  return topics.filter(
    (_, index) => patterns.length && patterns.every((pattern) => texts[index].match(pattern)),
  );
}
