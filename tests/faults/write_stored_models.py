"""Write a curated and an updated model, and their expected output, from a stored model.

Run it once for each new version of the model format, into a new directory.

    python tests/faults/write_stored_models.py tests/faults/stored_v2/model
"""

import json
import sys
from itertools import combinations
from pathlib import Path

import siyaq
from siyaq.analysis.curation import curate_model
from siyaq.models.curation import Curation
from siyaq.models.updated import Updated
from siyaq.text import preprocess

WORDS = ["pawn", "bishop", "rook", "gambit", "checkmate", "endgame"]
TEXTS = ["A loan from the bank", "Fish by the river", "A chess gambit"]

if __name__ == "__main__":
    directory = Path(sys.argv[1])
    directory.mkdir(parents=True)
    curated = siyaq.load(Path(__file__).with_name("stored_v1") / "lda")
    curate_model(curated, Curation(names={1: "Both"}, merge=[[1, 0]], hide_words=["boat"]))
    posts = [f"chess {' '.join(words)}" for words in combinations(WORDS, 3)]
    corpus, _ = preprocess(posts, ["en"] * len(posts), base=curated)
    updated = Updated(curated).fit(corpus)
    curate_model(updated, Curation(), corpus)
    expected = {}
    for name, model in {"curated": curated, "updated": updated}.items():
        model.save(directory / name)
        shares = model.infer(TEXTS)["topic_1"].astype(float).fillna(-1).round(4).tolist()
        expected[name] = {"names": model.topic_names, "topic_1": shares}
    text = json.dumps({"texts": TEXTS, "models": expected}, ensure_ascii=False)
    (directory / "answers.json").write_text(text + "\n", "utf-8")
