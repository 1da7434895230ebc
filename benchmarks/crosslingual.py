"""Score the cross-lingual alignment of a model's topics, as the mean over seeds.

python -m benchmarks.crosslingual [CORPUS ...] [--model tree] [--seeds 1 2 3] [--settings '{a: 1}']
    [--topics 20]
"""

import argparse
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import numpy as np
import yaml

from benchmarks.harness import get_corpus_path, get_data_directory, print_table, read_json_lines
from siyaq.evaluate.crosslingual import scores_across_languages
from siyaq.evaluate.subjects import score_subjects
from siyaq.lexicon.coverage import compute_coverage
from siyaq.lexicon.linking import find_links
from siyaq.models import MODELS, get_model_class
from siyaq.text import preprocess


def generate_rows(
    corpus_name: str, model_name: str, topic_count: int, seeds: list[int], settings: dict[str, Any]
) -> Iterator[list[str]]:
    is_short = corpus_name.startswith("topics_")
    posts = read_json_lines(
        get_data_directory() / f"posts/{corpus_name}.jsonl.gz"
        if is_short
        else get_corpus_path(corpus_name)
    )
    texts, languages, labels, pairs = (
        np.array([post.get(key) for post in posts], object)
        for key in ("text", "language", "label", "pair")
    )
    corpus, rows = preprocess(texts.tolist(), languages.tolist(), tokenized=corpus_name == "ecnews")
    values_by_metric: dict[str, list[float]] = defaultdict(list)
    if "links" in MODELS[model_name].needs:
        settings = {"links": find_links(corpus), **settings}
        for language, coverage in compute_coverage(settings["links"], corpus).items():
            values_by_metric[f"tokens linked, {language}"].append(coverage.linked_fraction)
    for seed in seeds:
        model = get_model_class(model_name)(topic_count, seed=seed, **settings).fit(corpus)
        is_modelled_token = model.get_modelled_word_mask()[corpus.words]
        has_word = np.array(
            [tokens.any() for tokens in corpus.split_by_document(is_modelled_token)]
        )
        is_scored = (rows.document >= 0) & has_word[rows.document]
        proportions = model.doc_topics[rows.document[is_scored]]
        scores = scores_across_languages(
            proportions, languages[is_scored], labels[is_scored], pairs[is_scored]
        )
        main_topics = np.full(len(posts), -1)
        main_topics[is_scored] = proportions.argmax(axis=1)
        subject_scores = score_subjects(main_topics, labels, languages)
        scores |= {name: value for name, value in subject_scores.items() if not np.isnan(value)}
        scores |= {"posts modelled": is_scored.mean(), "tokens modelled": is_modelled_token.mean()}
        for metric, value in scores.items():
            values_by_metric[metric].append(value)
    for metric, values in values_by_metric.items():
        yield [
            corpus_name,
            metric,
            f"{np.mean(values):.3f}",
            f"{min(values):.3f} to {max(values):.3f}",
        ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "corpora", nargs="*", default=["bbc_sanad", "ecnews", "ntrex", "topics_mixed"]
    )
    parser.add_argument("--topics", type=int, default=20)
    parser.add_argument("--model", choices=MODELS, default="concept")
    parser.add_argument("--seeds", type=int, nargs="+", default=[1, 2, 3])
    parser.add_argument("--settings", type=yaml.safe_load, default={})
    options = parser.parse_args()
    print_table(
        ["Corpus", "Measure", "Mean", "Range"],
        (
            row
            for corpus_name in options.corpora
            for row in generate_rows(
                corpus_name, options.model, options.topics, options.seeds, options.settings
            )
        ),
    )


if __name__ == "__main__":
    main()
