// The Senses view: the induced senses of frequent words.

const SENSE_WORDS_PER_PAGE = 10;

async function renderSensesView() {
  const { words, total } = await loadBlock("senses");
  const renderSense = (language, { sense, share, context, examples }) =>
    html.div(
      { class: "sense" },
      html.p(
        html.span({ class: "badge" }, sense),
        html.strong(formatRoundedPercent(share)),
        " ",
        renderWordList(context.map(([form, gloss]) => ({ form, gloss, language }))),
      ),
      examples.map((text) => renderText({ language }, renderExcerpt(text, []))),
    );
  const renderEntry = ({ word, gloss, language, senses }) =>
    renderSection(
      [renderPostsLink([["query", word]], isolateText(word, language)), renderGloss(gloss)],
      senses.map((sense) => renderSense(language, sense)),
    );
  const findInput = html.input({
    id: "find-word",
    type: "search",
    dir: "auto",
    value: state.find,
    onchange: () => navigateTo({ find: findInput.value }),
  });
  const searchText = normalizeText(state.find ?? "", {}).trim();
  const matches = words.filter(({ word, gloss }) =>
    normalizeText(`${word} ${gloss}`, {}).includes(searchText),
  );
  return [
    html.h2("Word senses"),
    renderNote(
      total
        ? `${formatQuantity(total, "word")} had more than one sense. Each sense has its share of the word's uses in all the posts, and the words around it.`
        : "No word was found to have more than one sense.",
      total > words.length &&
        ` These are the ${formatCount(words.length)} commonest; senses/inventory.csv has them all.`,
    ),
    total > 0 && renderControls(renderField("Word", findInput)),
    html.div(
      { class: "columns wide" },
      matches.slice(0, getRowLimit("senses", SENSE_WORDS_PER_PAGE)).map(renderEntry),
    ),
    renderMoreButton("senses", matches.length, SENSE_WORDS_PER_PAGE),
  ];
}
