import csv
import json

import numpy as np
import pytest
from commands import get_executed_rules, run_siyaq

from siyaq import Corpus, SiyaqError, induce_senses
from siyaq.evaluate import clustering_scores
from siyaq.io.archive import write_archive
from siyaq.senses import Senses


def generate_contexts(sense_count, contexts_per_sense, seed, words_per_sense=100):
    """Return contexts and their true senses. 60% of context words are specific to the sense."""
    rng = np.random.default_rng(seed)
    true_senses = np.arange(sense_count * contexts_per_sense) % sense_count
    zipf = 1 / np.arange(1, words_per_sense + 1)
    word_ids = rng.choice(words_per_sense, (true_senses.size, 10), p=zipf / zipf.sum())
    word_ids += words_per_sense * (true_senses[:, None] + 1) * (rng.random(word_ids.shape) < 0.6)
    rows = [[f"w{word}" for word in row] for row in word_ids.tolist()]
    return [([*row[:5], "bank", *row[5:]], 5) for row in rows], true_senses


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("contexts_per_sense", [40, 300])
@pytest.mark.parametrize("sense_count", [1, 3, 5])
def test_induction_recovers_sense_count(sense_count, contexts_per_sense, seed):
    contexts, true_senses = generate_contexts(sense_count, contexts_per_sense, seed)
    corpus_senses = Senses.induce(corpus := Corpus.from_tokens(c[0] for c in contexts), seed=seed)
    assert corpus.vocabulary.terms[0] == "bank"
    for predicted in (
        induce_senses(contexts, seed),
        corpus_senses.predict_types(corpus)[5::11].tolist(),
    ):
        assert set(predicted) == set(range(sense_count))
        assert clustering_scores(true_senses, predicted)["f_measure"] > 0.95


@pytest.mark.parametrize("seed", range(6))
def test_induce_senses_does_not_split_on_frequent_neighbour(seed):
    assert set(induce_senses(generate_contexts(1, 600, seed, words_per_sense=20)[0], seed)) == {0}


def test_induce_senses_is_invariant_to_context_order():
    contexts, _ = generate_contexts(3, 15, 0, words_per_sense=400)
    assert induce_senses(contexts[::-1])[::-1] == induce_senses(contexts)


def test_induce_senses_returns_one_sense_for_sparse_input():
    assert induce_senses([]) == []
    assert induce_senses([(["bank"], 0)]) == [0]
    assert induce_senses([(["bank"], 0)] * 30) == [0] * 30
    assert induce_senses([(["river", "bank"], 1), (["bank", "loan"], 0)]) == [0, 0]


@pytest.mark.parametrize(
    ("context", "message"),
    [
        ((["a", "b"], 2), "Context 2 has 2 tokens, and none at position 2"),
        ((["a", "b"], -1), "position -1"),
        (("a bank", 1), "list of tokens"),
        ((["a", None], 0), "list of tokens"),
        (["a", "b", "c"], "must be a pair"),
    ],
)
def test_induce_senses_rejects_malformed_context(context, message):
    with pytest.raises(SiyaqError, match=message):
        induce_senses([(["a"], 0), context])


@pytest.mark.parametrize(
    "corrupt",
    [
        lambda arrays: {"senses_a_word": arrays["senses_a_word"] + 20},
        lambda arrays: {"keys_a_word": arrays["keys_a_word"] * 2},
        lambda arrays: {"counts": -arrays["counts"]},
        lambda arrays: {"filled": arrays["filled"][1:]},
        lambda arrays: {"window": np.array(10**9)},
    ],
)
def test_senses_load_rejects_corrupt_arrays(tmp_path, corrupt):
    corpus = Corpus.from_tokens(tokens for tokens, _ in generate_contexts(3, 40, 0)[0])
    arrays = Senses.induce(corpus).to_arrays()
    write_archive(tmp_path / "senses", "senses", 1, {}, arrays | corrupt(arrays))
    with pytest.raises(SiyaqError, match="not a valid senses file"):
        Senses.load(tmp_path / "senses")


# For each language: the word, a sentence template, and the context words of each of its 2 senses.
AMBIGUOUS_WORDS = {
    "en": (
        "bank",
        "The {} and {} by the bank had {} and {}.",
        "river shore mud reeds heron willow canoe ducks",
        "loan deposit credit cheque vault mortgage cashier debt",
    ),
    "ar": (
        "عين",
        "{} {} في عين {} {}.",
        "ماء نبع واحة نخيل صحراء بئر رمال قافلة",
        "طبيب نظر عدسة جراحة دموع شبكية قرنية مريض",
    ),
    "zh": (
        "苹果",
        "{}，{}，苹果，{}，{}。",
        "水果 果园 香蕉 葡萄 农民 西瓜 橘子 丰收",
        "手机 电脑 软件 芯片 股价 屏幕 电池 用户",
    ),
}


def test_inventory_lists_senses_in_all_languages(tmp_path):
    rng, texts = np.random.default_rng(0), {}
    with (tmp_path / "posts.jsonl").open("w") as file:
        for language, (_, template, *senses) in AMBIGUOUS_WORDS.items():
            for n in range(90):
                text = template.format(*rng.choice(senses[n % 3 == 0].split(), 4, replace=False))
                texts[f"{language}{n}"] = text
                print(
                    json.dumps({"id": f"{language}{n}", "text": text, "language": language}),
                    file=file,
                )
    (tmp_path / "my.yaml").write_text(
        "source: {path: posts.jsonl}\npruning: {max_share: 1}\nphrases: {automatic: false}\n"
    )
    assert "induce_senses" in get_executed_rules(
        run_siyaq(tmp_path, "run", "senses", "--configfile", "my.yaml")
    )
    with (tmp_path / "results/posts/senses/inventory.csv").open(encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    for language, (word, _, *senses) in AMBIGUOUS_WORDS.items():
        word_rows = [row for row in rows if (row["word"], row["language"]) == (word, language)]
        assert [row["sense"] for row in word_rows] == ["1", "2"]
        assert [float(row["share"]) for row in word_rows] == pytest.approx([2 / 3, 1 / 3], abs=0.03)
        for row, context_words in zip(word_rows, senses, strict=True):
            assert set(row["context"].split(", ")) == set(context_words.split())
            assert row["example_1"] == texts[row["id_1"]] != row["example_2"] == texts[row["id_2"]]
            assert (
                sum(context_word in row["example_1"] for context_word in context_words.split()) == 4
            )
