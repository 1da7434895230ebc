"""The induced senses of the most frequent words."""

from itertools import islice
from pathlib import Path
from typing import Any

from siyaq.io.user_tables import read_records
from siyaq.report.glosses import gloss_forms

MAX_WORDS = 300
EXAMPLE_COLUMNS = ("example_1", "example_2")


def summarise_senses(inventory: Path) -> dict[str, Any]:
    """Return the first `MAX_WORDS` words of `inventory`, which is sorted by frequency."""
    rows_by_word: dict[tuple[str, str], list[dict[str, str]]] = {}
    columns = ["word", "language", "sense", "share", "context", *EXAMPLE_COLUMNS]
    for _, row in read_records(inventory, columns):
        rows_by_word.setdefault((row["word"], row["language"]), []).append(row)
    words = dict(islice(rows_by_word.items(), MAX_WORDS))
    contexts = (row["context"].split(", ") for rows in words.values() for row in rows)
    forms = sorted({word for word, _ in words}.union(*contexts))
    glosses = dict(zip(forms, gloss_forms(forms), strict=True))

    def describe_sense(row: dict[str, str]) -> dict[str, Any]:
        return {
            "sense": row["sense"],
            "share": round(float(row["share"]), 3),
            "context": [[form, glosses[form]] for form in row["context"].split(", ")],
            "examples": [row[column] for column in EXAMPLE_COLUMNS if row[column]],
        }

    entries = [
        {"word": word, "gloss": glosses[word], "language": language}
        | {"senses": list(map(describe_sense, rows))}
        for (word, language), rows in words.items()
    ]
    return {"words": entries, "total": len(rows_by_word)}
