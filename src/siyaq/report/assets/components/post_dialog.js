// The dialog that shows a post whole.

/** Open or close the dialog, as the state's `post` requires. */
async function updatePostDialog() {
  const [dialog, record] = [getElement("post-dialog"), Number(state.post)];
  if (!(Number.isInteger(record) && record >= 0 && record < run.heldCount)) return dialog.close();
  const post = await loadPost(record);
  const locateMatches = await createMatchLocator([...filter, ...readConstraints(SCOPE_PREFIX)]);
  const quotationIndex = Number(state.quotation);
  const spans = post.quotes[quotationIndex]
    ? [locateQuotation(post, quotationIndex)]
    : locateMatches(post.text);
  const topic = getPostTopic(post);
  const fields = [
    ["Topic", topic ? renderTopicLink(topic, `${fit.percentages[record]}% this topic`) : "None"],
    ["Left out", !topic && !fit.index && post.status !== "ok" && post.status],
    ["Date", post.day && formatDate(post.day)],
    ["Language", getLanguageName(post.language)],
    ["Sentiment", run.hasSentiment && (post.sentiment ?? "not judged")],
    ...post.columns.map(([name, value]) => [isolateText(name), value && isolateText(value)]),
    ...(run.hasMentions ? await listMentionFields(record) : []),
  ];
  replaceContent(
    dialog,
    html.div(
      { class: "figure-header" },
      html.h2({ id: "post-title" }, "Post ", isolateText(post.id)),
      html.button({ onclick: closePostDialog }, "Close"),
    ),
    renderText(post, renderMarkedText(post.text, spans)),
    html.dl(fields.map(([name, value]) => value && [html.dt(name), html.dd(value)])),
  );
  if (!dialog.open) dialog.showModal();
  dialog.querySelector("mark")?.scrollIntoView({ block: "nearest" });
}

async function listMentionFields(record) {
  const records = Uint32Array.of(record);
  const renderList = (entries, key) =>
    entries.length > 0 &&
    html.ul(
      { class: "chips" },
      entries.map(({ name, sentiments = [] }) => {
        const sentiment = SENTIMENTS[sentiments.indexOf(1)];
        return html.li(
          renderPostsLink(
            [[key, name.name]],
            renderName(name),
            sentiment && [" ", html.small({ class: `sentiment ${sentiment}` }, sentiment)],
          ),
        );
      }),
    );
  return [
    ["Names", renderList(await countNames(records), "name")],
    ["Quoted", renderList(countSpeakers(await listQuotations(records)), "speaker")],
  ];
}

/** Go back if the dialog was opened from this page, so that Back does not open it again. */
function closePostDialog() {
  if (history.state?.isDialog) history.back();
  else replaceState({});
}
