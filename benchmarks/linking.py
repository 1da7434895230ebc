"""Precision and recall of entity linking, on model-labelled mentions.

    SIYAQ_DATA=DIRECTORY python -m benchmarks.linking

Each line of entity_labels.jsonl partitions some mentions by referent. A mention is a row index in
its public corpus, and offsets. Pairs are formed only within a line.
"""

from collections import Counter, defaultdict
from functools import cache
from itertools import combinations
from pathlib import Path

from benchmarks.harness import get_data_directory, print_table, read_json_lines
from siyaq.annotation.tables import annotate_texts

LABELS_PATH = Path(__file__).with_name("entity_labels.jsonl")


@cache
def link_corpus(corpus: str, step: int) -> dict[tuple[int, int, int], str]:
    """Return the entity of each mention in every `step`th post, by row index and bounds."""
    posts = read_json_lines(get_data_directory() / f"{corpus}.jsonl.gz")
    indices = range(0, len(posts), step)
    tables = annotate_texts(
        [posts[index]["text"] for index in indices],
        [posts[index].get("language") for index in indices],
        list(map(str, indices)),
    )
    return {
        (int(row["id"]), row["start"], row["end"]): row["entity"]
        for row in tables["entities"].to_pylist()
    }


def count_pairs() -> dict[tuple[str, str], Counter[str]]:
    """Count pairs of mentions by corpus and sample. Those that are not recognized are skipped."""
    counts: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    for line in read_json_lines(LABELS_PATH):
        entities = link_corpus(line["corpus"], line["step"])
        mentions = [
            (referent, entities[tuple(mention)])
            for referent, cluster in enumerate(line["referents"])
            for mention in cluster
            if tuple(mention) in entities
        ]
        count = counts[line["corpus"].partition("/")[2], line["sample"]]
        for (referent, entity), (other_referent, other_entity) in combinations(mentions, 2):
            count["same"] += referent == other_referent
            count["merged"] += entity == other_entity
            count["correct"] += referent == other_referent and entity == other_entity
    return counts


def main() -> None:
    rows = []
    for (corpus, sample), count in count_pairs().items():
        precision, recall = (100 * count["correct"] / count[total] for total in ("merged", "same"))
        # A sample of merges cannot show the merges that were missed.
        recall_cell = "" if sample == "merges" else f"{recall:.0f}"
        rows.append([corpus, sample, count["merged"], f"{precision:.0f}", recall_cell])
    print_table(["Corpus", "Sample", "Merged pairs", "Precision", "Recall"], rows)


if __name__ == "__main__":
    main()
