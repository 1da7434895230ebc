import json

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from commands import get_executed_rules, run_siyaq

from siyaq import Corpus
from siyaq.io.shards import Shard
from siyaq.paths import RESOURCES
from siyaq.text import preprocess, token_files
from siyaq.text.corpus import build_corpus
from siyaq.text.stopwords import StopWords

CONFIG = """
name: run
source: {path: posts.csv}
stopwords: {files: [stop.txt], words: [coal]}
phrases: {words: [natural gas]}
"""


def test_changed_stop_list_does_not_rerun_tokenize(tmp_path):
    posts = "id,text\n007,Oil and natural gas and coal\nb,\nc,أسعار النفط\nd,oil: natural gas\n"
    (tmp_path / "posts.csv").write_text(posts, encoding="utf-8")
    (tmp_path / "config.yaml").write_text(CONFIG)
    results_directory = tmp_path / "results/run/preprocess"

    def run_preprocess(stop_words):
        (tmp_path / "stop.txt").write_text(stop_words, encoding="utf-8")
        executed_rules = get_executed_rules(
            run_siyaq(tmp_path, "run", "preprocess", "--configfile", "config.yaml")
        )
        return executed_rules, Corpus.load(results_directory / "corpus").vocabulary.forms

    assert run_preprocess("سعر\n")[1] == ["أسعار", "النفط", "natural gas", "oil"]
    executed_rules, forms = run_preprocess("نفط\n")
    assert (executed_rules, forms) == (
        ["remove_stopwords", "build_corpus"],
        ["أسعار", "natural gas", "oil"],
    )
    rows = pd.read_parquet(results_directory / "rows.parquet").set_index("id")
    assert rows["status"].to_dict() == {"007": "ok", "b": "empty", "c": "ok", "d": "ok"}
    assert rows["document"].isna().tolist() == [False, True, False, False]
    assert rows.loc["007", "document"] == rows.loc["d", "document"]
    assert json.loads((results_directory / "languages.json").read_text()) == {"ar": 1, "en": 2}


@pytest.mark.parametrize("shard_count", [1, 3])
def test_sharded_parallel_corpus_matches_single_batch(tmp_path, monkeypatch, shard_count):
    lines = (RESOURCES / "demo/posts.jsonl").read_text(encoding="utf-8").splitlines()
    demo = [json.loads(line)["text"] for line in lines]
    texts = demo + [None] * 600 + [text[:40] for text in demo] + demo
    pq.write_table(pa.table({"text": texts}), tmp_path / "documents", row_group_size=500)
    monkeypatch.setattr(token_files, "MAX_BATCH_POSTS", 1)
    shard_directories = [tmp_path / str(shard_index) for shard_index in range(shard_count)]
    for shard_index, directory in enumerate(shard_directories):
        token_files.write_tokens(
            tmp_path / "documents", directory, False, 2, Shard(shard_index, shard_count)
        )
    token_files.gather_tokens(shard_directories, tmp_path / "tokens")
    token_files.write_token_index(tmp_path / "tokens", False)
    store = token_files.TokenStore(tmp_path / "tokens")
    assert len(list(store)) > 4
    store.write_keep_masks(StopWords(), tmp_path / "kept")
    batches = token_files.MaskedTokenStore(store, tmp_path / "kept")
    corpus, rows = build_corpus(batches, store.resolver, StopWords(), automatic_phrases=True)
    expected, expected_rows = preprocess(texts, automatic_phrases=True)
    corpus.save(tmp_path / "sharded")
    expected.save(tmp_path / "whole")
    assert (tmp_path / "sharded").read_bytes() == (tmp_path / "whole").read_bytes()
    assert rows.document.tolist() == expected_rows.document.tolist()
