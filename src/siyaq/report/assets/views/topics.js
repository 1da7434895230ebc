// The Topics view: a map and a list, beside the details of the selected topic.

function getSelectedTopic(counts = countByTopic(selection)) {
  return (state.topic && findTopic(state.topic)) || topics[counts.indexOf(computeMax(counts))];
}

async function renderTopicsView() {
  const counts = countByTopic(selection);
  const sortKeys = {
    posts: (topic) => counts[topic.index],
    number: (topic) => -topic.id,
    coherence: (topic) => getTopicScores(topic)?.coherence ?? -1,
  };
  const order = Object.hasOwn(sortKeys, state.sort) ? state.sort : "posts";
  const orderedTopics = sortDescending(topics, sortKeys[order]);
  const selectedTopic = getSelectedTopic(counts);
  const renderItem = (topic) =>
    html.li(
      { "aria-current": topic === selectedTopic },
      renderTopicLink(topic, renderWordList(getTopWords(topic, 5)), {
        id: `topic-${topic.id}`,
        href: buildUrl({ view: "topics", topic: topic.id, sort: state.sort, by: state.by }),
      }),
      html.span({ class: "number" }, renderCount(counts[topic.index], buildTopicScope(topic))),
    );
  const describeTopic = (topic) => ({
    ...describeTopicRecord(topic),
    theme: topic.theme,
    post_count: counts[topic.index],
    share: counts[topic.index] / computeSum(counts),
    words: getTopWords(topic, 10)
      .map(({ form, gloss }) => (gloss ? `${form} (${gloss})` : form))
      .join(", "),
  });
  const drawMap = selectedTopic.position && (() => drawTopicMap(selectedTopic, counts));
  return html.div(
    { class: "explorer" },
    html.aside(
      { "aria-label": "All topics" },
      renderFigureHeader({
        title: "Topics",
        heading: formatQuantity(topics.length, "topic"),
        caption:
          "Topics that use the same words lie close together. Area shows the number of posts.",
        drawChart: drawMap,
        listRecords: () => orderedTopics.map(describeTopic),
      }),
      drawMap && [drawMap(), renderNote("Close topics use the same words. Area shows posts.")],
      renderControls(
        renderStateMenu(
          "Sort by",
          "sort",
          Object.keys(sortKeys).map((key) => [key, key]),
          order,
        ),
      ),
      html.ul({ id: "topic-list" }, orderedTopics.map(renderItem)),
    ),
    await renderTopicDetail(selectedTopic, counts),
  );
}
