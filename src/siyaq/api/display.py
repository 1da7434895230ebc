"""The display of a fitted `TopicModel` in a notebook."""

import pandas as pd

DISPLAYED_TOPIC_COUNT = 20


def format_topics_html(topic_info: pd.DataFrame, post_count: int | None) -> str:
    """Return a summary line and a table of the largest topics. Names and words are escaped."""
    summary = f"{len(topic_info):,} topics in {topic_info['theme'].nunique():,} themes"
    if post_count is not None:
        summary += f"; {topic_info['post_count'].sum():,} of {post_count:,} posts have a topic"
        topic_info = topic_info.sort_values("post_count", ascending=False, kind="stable")
    if topic_info["is_new"].any():
        summary += f"; {topic_info['is_new'].sum():,} topics are new, and are listed first"
        topic_info = topic_info.sort_values("is_new", ascending=False, kind="stable")
    if len(topic_info) > DISPLAYED_TOPIC_COUNT:
        summary += (
            f". <code>get_topic_info()</code> has all, of which {DISPLAYED_TOPIC_COUNT} follow"
        )
    columns = topic_info.columns.intersection(
        ["topic", "topic_name", "theme", "post_count", "words"]
    )
    table = topic_info.head(DISPLAYED_TOPIC_COUNT)[columns].to_html(
        index=False, border=0, classes=["tex2jax_ignore", "mathjax_ignore"]
    )
    return f"<p><b>TopicModel</b>: {summary}.</p>\n{table}"
