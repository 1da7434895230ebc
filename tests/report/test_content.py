"""The data that the page embeds."""

import gzip
import json
from base64 import b64decode

import numpy as np
import pandas as pd
import pyarrow as pa
from report_data import BLOCK_PATTERN, read_report_blocks, read_report_text

import siyaq
from siyaq.outputs import paths
from siyaq.report.glosses import gloss_names, transliterate_text
from siyaq.report.layout import compute_topic_layout
from siyaq.report.mentions import find_commonest_sentiments
from siyaq.report.posts import iter_chunks, rank_rows


def test_report_ignores_row_order(make_run, posts):
    first, second = (
        make_run(table, [(siyaq.LDA(3), 3)]).write_report().read_bytes()
        for table in (posts, posts[::-1].reset_index(drop=True))
    )
    assert first == second


def test_report_holds_every_post_whole(run, report):
    chunk = read_report_blocks(report)["posts-0"]
    assert dict(zip(chunk["id"], chunk["text"], strict=True)) == dict(
        run.posts[["id", "text"]].values
    )


def test_report_drops_posts_to_stay_within_size_limit(run, report, monkeypatch):
    def count_data_bytes(path):
        return sum(len(content) for *_, content in BLOCK_PATTERN.findall(path.read_text("utf-8")))

    limit = count_data_bytes(report) - 10_000
    monkeypatch.setattr("siyaq.report.content.MAX_DATA_BYTES", limit)
    monkeypatch.setattr("siyaq.report.posts.CHUNK_BYTES", 3000)
    path = run.write_report("limited")
    assert count_data_bytes(path) <= limit
    blocks = read_report_blocks(path)
    assert 0 < blocks["run"]["chunkEnds"][-1] < blocks["weight"].sum() == len(run.posts)


def test_private_report_omits_post_content(run, report):
    posts = run.posts
    prefixes = [text[:16] for text in posts.text[:200] if len(text) > 16 and "<" not in text]
    secrets = [*prefixes, *posts.id[posts.id.str.match(r"p\d")], *posts.writer.dropna().str[-12:]]
    secrets += ["secret-source", '"forum"', '"writer"', '"hide_words"', "<title>A test"]
    path = run.write_report("private", private=True, omitted_files=[paths.EFFECTS])
    public, private = read_report_text(report), read_report_text(path)
    assert [secret for secret in secrets if secret not in public] == []
    assert [secret for secret in secrets if secret in private] == []
    topics = read_report_blocks(path)["fit-1"]["topics"]
    assert min(w[3] for topic in topics for words in topic["words"].values() for w in words) >= 5


def test_rank_rows_starts_with_most_probable_posts_of_each_topic():
    topics, probabilities = np.arange(9000) // 4490, np.linspace(0, 1, 9000)
    rows = rank_rows(pa.chunked_array([np.arange(9000).astype(str)]), [(topics, probabilities)])
    assert sorted(rows[:15]) == [*range(4485, 4490), *range(8975, 8980), *range(8995, 9000)]
    assert sorted(rows) == list(range(9000))
    assert 4000 < rows[15:1000].mean() < 5000


def test_chunk_locates_quotation_in_displayed_text(tmp_path):
    text = 'RT @sam: "[The ferry](https://a.example) isn&#39;t late," said Jane.<br>I &lt;3 it'
    pd.DataFrame({"id": ["a"], "text": text}).to_parquet(tmp_path / "documents.parquet")
    labels = pa.table({"id": ["a"], "language": ["en"], "status": ["ok"]})
    quote = {"row": 0, "start": text.index("The"), "end": text.index('" said'), "marked": True}
    rows, quotes = np.zeros(1, int), pa.Table.from_pylist([quote])
    (chunk,) = iter_chunks(tmp_path / "documents.parquet", labels, rows, quotes)
    content = json.loads(gzip.decompress(b64decode(chunk.block.content)))
    ((start, end, _),) = content["quotes"]["0"]
    assert content["text"][0][start:end] == "The ferry isn't late,"
    assert content["text"][0].endswith("I <3 it")


def test_find_commonest_sentiments_ignores_unjudged_mentions():
    mentions = [[0, 1, 1], [0, 1], [0, 2], [2, -1, -1], [-1]]
    groups = np.repeat(range(5), list(map(len, mentions)))
    assert find_commonest_sentiments(groups, np.concatenate(mentions)).tolist() == [1, 0, 1, 2, -1]
    assert find_commonest_sentiments(groups[:0], groups[:0]).tolist() == []


def test_gloss_names_does_not_translate_name_of_person():
    glosses = gloss_names(["محمد بن راشد", "كريم", "Obama"], ["PER"] * 3, np.ones(3))
    assert glosses == ["Mohammed Bin Rashid", transliterate_text("كريم"), ""]


def test_transliterate_text_covers_any_script():
    texts = ["Obama", "Москва", "何静", "42"]
    assert list(map(transliterate_text, texts)) == ["", "Moskva", "He Jing", ""]


def test_topic_layout_places_similar_topics_together():
    counts = np.kron(np.eye(4, dtype=int), [[9, 5], [5, 9]])
    positions, nearest = compute_topic_layout(counts)
    distances = np.linalg.norm(positions - positions[:, None], axis=2) + 9 * np.eye(8)
    assert distances.argmin(axis=1).tolist() == [1, 0, 3, 2, 5, 4, 7, 6]
    assert nearest == [[1], [0], [3], [2], [5], [4], [7], [6]]
    assert np.isfinite(compute_topic_layout(np.ones((5, 3), int))[0]).all()
