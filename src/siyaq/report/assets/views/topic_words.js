// A topic's words in each language.

function renderWordsSection(topic) {
  const languages = listTopicLanguages(topic);
  if (!languages.length) return renderNote("This topic has no word to show.");
  const relevance = Math.min(1, Math.max(0.2, Number(state.relevance) || 1));
  const lists = languages.map((code) => rankWords(topic, code, relevance));
  const words = lists.flat();
  const maxCount = computeMax(words.map((word) => word.count));
  const renderWord = ({ form, gloss, count, total, sense, language }) =>
    html.li(
      { title: `${formatCount(count)} of ${formatQuantity(total, "use")}` },
      html.span({ class: "word-bar", style: { width: `${(100 * count) / maxCount}%` } }),
      renderPostsLink(
        buildTopicScope(topic, ["query", form]),
        html.bdi({ lang: language, class: "word" }, form),
      ),
      html.small({ class: "gloss", title: gloss || null }, gloss),
      html.small({ class: "number" }, formatCount(count)),
      canCurate() &&
        html.button(
          {
            class: "hide-word",
            title: "Hide this word",
            "aria-label": `Hide the word ${form}`,
            onclick: () => addEdit({ type: "hide", word: form }),
          },
          "×",
        ),
      sense && html.small({ class: "sense-label" }, isolateText(sense, language)),
    );
  const slider = html.input({
    id: "relevance",
    type: "range",
    min: 0.2,
    max: 1,
    step: 0.2,
    value: relevance,
    onchange: () => replaceState({ relevance: slider.value }),
  });
  return renderFigure(
    {
      id: "words",
      title: "Words",
      topic,
      postsLabel: ALL_POSTS,
      caption: [
        "Each word's uses in this topic, over all its distinct posts.",
        topic.isMergedInPage &&
          "Until the next run, they are pooled from the merged topics' lists, and may be too low.",
        words.some((word) => word.gloss) && "Glosses may miss the sense.",
        words.some((word) => word.sense) &&
          "Under a word is its sense here, as numbered in Senses.",
      ]
        .filter(Boolean)
        .join(" "),
      drawChart: () =>
        drawRowChart(
          "Words",
          words.map(({ form, gloss, count }) => ({
            label: gloss ? `${gloss}  ${form}` : form,
            value: count,
          })),
          formatCount,
        ),
      listRecords: () =>
        words.map(({ form, language, gloss, count, total }) => ({
          ...describeTopicRecord(topic),
          word: form,
          language,
          gloss,
          count,
          count_in_all_topics: total,
        })),
    },
    html.div(
      { class: "slider" },
      html.label({ for: "relevance" }, "Relevance"),
      html.small("distinctive"),
      slider,
      html.small("frequent"),
      html.output({ for: "relevance" }, `λ = ${relevance.toFixed(1)}`),
    ),
    html.div(
      { class: "columns words" },
      lists.map((list, index) =>
        html.div(html.h4(getLanguageName(languages[index])), html.ol(list.map(renderWord))),
      ),
    ),
  );
}
