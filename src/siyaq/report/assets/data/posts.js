// The texts of the held posts, and their names and quotations.

const NAME_TYPES = { PER: "Person", LOC: "Place", ORG: "Organisation", MISC: "Other" };

const getChunkStart = (chunkIndex) => run.chunkEnds[chunkIndex - 1] ?? 0;

async function loadPost(record) {
  const chunkIndex = run.chunkEnds.findIndex((end) => record < end);
  const chunk = await loadBlock(`posts-${chunkIndex}`);
  const index = record - getChunkStart(chunkIndex);
  return {
    record,
    id: chunk.id[index],
    text: chunk.text[index],
    language: chunk.language[index],
    status: chunk.status[index],
    day: run.days[run.dayCodes?.[record] - 1],
    sentiment: SENTIMENTS[run.sentimentFacet.codes?.[record] - 1],
    columns: run.columns.map((name, column) => [name, chunk.columns[column][index]]),
    quotes: chunk.quotes[index] ?? [],
  };
}

const loadPosts = (records) => Promise.all(Array.from(records, loadPost));

/** Return the names, and each held post's range of mentions and of quotations. */
const loadMentions = memoize(async () => {
  const [table, mentionCounts, nameIds, sentiments, quoteCounts, speakerCodes] = await loadBlocks(
    ...["names", "mention-counts", "mention-names", "mention-sentiments"],
    ...["quote-counts", "quote-speakers"],
  );
  const names = table.name.map((name, id) => ({
    id,
    name,
    type: table.type[id],
    gloss: table.gloss[id],
    spellings: table.spellings[id],
  }));
  const [offsets, quoteOffsets] = [mentionCounts, quoteCounts].map(computeOffsets);
  const findName = (text) => names[table.name.indexOf(text)];
  return { names, findName, offsets, nameIds, sentiments, quoteOffsets, speakerCodes };
});

/** Return each name in the held `records`, with its post count and the sentiment toward it. */
async function countNames(records) {
  const { names, offsets, nameIds, sentiments } = await loadMentions();
  const counts = new Uint32Array(4 * names.length);
  for (const record of selectHeld(records)) {
    for (let i = offsets[record]; i < offsets[record + 1]; i++)
      counts[4 * nameIds[i] + sentiments[i]]++;
  }
  const entries = [];
  for (const name of names) {
    const start = 4 * name.id;
    const postCount = counts[start] + counts[start + 1] + counts[start + 2] + counts[start + 3];
    if (postCount)
      entries.push({ name, postCount, sentiments: [1, 2, 3].map((i) => counts[start + i]) });
  }
  return sortDescending(entries, (entry) => entry.postCount);
}

const countAllNames = memoize(
  async () =>
    new Map((await countNames(run.records)).map((entry) => [entry.name, entry.postCount])),
);

/** Return `countNames`, weighted by each name's fraction in `records`, or a byline would be first. */
async function countDistinctiveNames(records) {
  const totals = await countAllNames();
  return sortDescending(
    await countNames(records),
    ({ name, postCount }) => postCount ** 2 / totals.get(name),
  );
}

/** Return the quotations of the held `records`, each with its index in its post. */
async function listQuotations(records) {
  const { names, quoteOffsets, speakerCodes } = await loadMentions();
  const quotations = [];
  for (const record of selectHeld(records)) {
    for (let i = quoteOffsets[record]; i < quoteOffsets[record + 1]; i++) {
      quotations.push({
        record,
        index: i - quoteOffsets[record],
        speaker: names[speakerCodes[i] - 1],
      });
    }
  }
  return quotations;
}

/** Return the speakers of `quotations` with their post counts, the named ones first. */
function countSpeakers(quotations) {
  const groups = Map.groupBy(quotations, (quotation) => quotation.speaker);
  groups.delete(undefined);
  const entries = Array.from(groups, ([name, ownQuotations]) => ({
    name,
    quotations: ownQuotations,
    postCount: new Set(ownQuotations.map(({ record }) => record)).size,
  }));
  return sortDescending(
    entries,
    ({ name, postCount }) => postCount + (name.type ? run.heldCount : 0),
  );
}
