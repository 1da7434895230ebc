// The map of the topics.

const drawTopicMarker = (topic, x, y, r, isCurrent) =>
  drawLink(
    buildTopicUrl(topic),
    formatTopicLabel(topic),
    svg.g(
      { class: isCurrent ? "marker current" : "marker" },
      svg.circle({ cx: x, cy: y, r }),
      r >= 7 && drawText(x, y + 4, `${topic.id}`),
    ),
  );

function drawTopicMap(selectedTopic, counts) {
  const [width, height, total] = [340, 220, computeSum(counts) || 1];
  const getRadius = (topic) => Math.max(2, 52 * Math.sqrt(counts[topic.index] / total));
  const margin = Math.max(computeMax(topics.map(getRadius)), 10) + 2;
  const [x, y] = [width, height].map((side, axis) =>
    createLinearScale(computeExtent(topics.map((topic) => topic.position[axis])), [
      margin,
      side - margin,
    ]),
  );
  const ordered = sortDescending(topics, (topic) =>
    topic === selectedTopic && topics.length > 50 ? -1 : getRadius(topic),
  );
  return createChart(
    width,
    height,
    "Map of the topics",
    ordered.map((topic) => {
      const isCurrent = topic === selectedTopic;
      const radius = Math.max(getRadius(topic), isCurrent ? 10 : 0);
      return drawTopicMarker(topic, x(topic.position[0]), y(topic.position[1]), radius, isCurrent);
    }),
  );
}
