// The Names view: people, places and organisations, and the sentiment toward each.

const NAME_TYPE_OPTIONS = [
  ["", "All 3 types"],
  ["PER", "People"],
  ["LOC", "Places"],
  ["ORG", "Organisations"],
  ["MISC", "Other names"],
];
const MAX_SHOWN_SPELLINGS = 3;

async function renderNamesView() {
  const searchText = normalizeText(state.find ?? "", {}).trim();
  const isListed = ({ name }) =>
    (state.type ? name.type === state.type : searchText || name.type !== "MISC") &&
    (!searchText ||
      normalizeText([name.name, name.gloss, ...name.spellings].join(" "), {}).includes(searchText));
  const heldRecords = selectHeld(selection);
  const rows = (await countNames(heldRecords)).filter(isListed);
  const speakers = countSpeakers(await listQuotations(heldRecords)).filter(isListed);
  const findInput = html.input({
    id: "find-name",
    type: "search",
    dir: "auto",
    value: state.find,
    onchange: () => navigateTo({ find: findInput.value }),
  });
  const buildScope = (name) => [["name", name.name]];
  const describeName = (name) => ({ name: name.name, gloss: name.gloss, type: name.type });
  const markPostCount = ({ name, postCount }) => ({
    label: name.gloss || name.name,
    value: postCount,
  });
  const common = {
    postsLabel: describeSelection([], true),
    formatValue: formatCount,
    toMark: markPostCount,
  };
  const renderNameCell = ({ name }) => [
    renderPostsLink(buildScope(name), renderName(name)),
    html.small(
      interleaveSeparator(
        name.spellings.slice(0, MAX_SHOWN_SPELLINGS).map((spelling) => isolateText(spelling)),
        ", ",
      ),
    ),
  ];
  return [
    html.h2("People, places and organisations"),
    renderControls(
      renderStateMenu("Type", "type", NAME_TYPE_OPTIONS, state.type ?? ""),
      renderField("Name contains", findInput),
    ),
    rows.length
      ? await renderTable({
          ...common,
          id: "names",
          title: "Most mentioned",
          caption: `Numbers of posts. Sentiment is that toward the name, among the posts where it was judged.${describeHeldCoverage()}`,
          rows,
          columns: [
            ["Name", renderNameCell],
            ["Type", ({ name }) => NAME_TYPES[name.type] ?? name.type, "optional"],
            ["Posts", ({ name, postCount }) => renderCount(postCount, buildScope(name)), "number"],
            [
              "Sentiment toward it",
              ({ sentiments }) => renderSentimentBar(sentiments),
              "graphic wide",
            ],
            ...SENTIMENTS.map((label, index) => [
              capitalize(label),
              ({ name, sentiments }) =>
                renderSentimentShare(sentiments, index, buildScope(name), "toward"),
              label === "neutral" ? "number optional" : "number",
            ]),
            [
              "Main topic",
              ({ name }) => renderMainTopic(buildScope(name), heldRecords),
              "optional",
            ],
          ],
          toRecord: ({ name, postCount, sentiments }) => ({
            ...describeName(name),
            post_count: postCount,
            ...describeSentimentRecord(sentiments),
          }),
        })
      : renderNotice("No such name occurs in the posts that pass the filter."),
    speakers.length > 0 &&
      (await renderTable({
        ...common,
        id: "speakers",
        title: "Most quoted",
        caption: `Numbers of posts. Named speakers come first.${describeHeldCoverage()}`,
        rows: speakers,
        pageSize: 10,
        columns: [
          ["Speaker", ({ name }) => renderPostsLink([["speaker", name.name]], renderName(name))],
          [
            "Posts",
            ({ name, postCount }) => renderCount(postCount, [["speaker", name.name]]),
            "number",
          ],
          ["A quotation", ({ quotations }) => renderQuotation(quotations[0]), "quotation"],
        ],
        toRecord: ({ name, postCount }) => ({ ...describeName(name), post_count: postCount }),
      })),
  ];
}

async function renderMainTopic(scope, records) {
  const counts = countByTopic(await selectRecords(scope, records));
  const maxCount = computeMax(counts);
  return maxCount > 0 && renderTopicLink(topics[counts.indexOf(maxCount)]);
}
