"""The fraction of each language's words and tokens that is linked to another language."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from siyaq.corpus import Corpus
from siyaq.io.csv_writer import write_csv
from siyaq.io.files import StrPath
from siyaq.lexicon.links import Links
from siyaq.utils.logging import logger

CSV_HEADER = ("language", "words", "linked_words", "tokens", "linked_tokens", "share")
MIN_LINKED_FRACTION = 0.3  # of a language's tokens; a lower fraction gives a warning


class LinkCoverage(NamedTuple):
    """Counts for 1 language, in the column order of `CSV_HEADER`."""

    word_count: int
    linked_word_count: int
    token_count: int
    linked_token_count: int

    @property
    def linked_fraction(self) -> float:
        return self.linked_token_count / max(self.token_count, 1)


def compute_coverage(links: Links, corpus: Corpus) -> dict[str, LinkCoverage]:
    """Return the coverage of each language of `corpus`."""
    token_counts = np.bincount(corpus.words, minlength=len(corpus.vocabulary))
    languages = np.array(corpus.vocabulary.languages)
    is_linked = np.bincount(links.words, minlength=token_counts.size) > 0
    coverage = {}
    for language in np.unique(languages).tolist():
        mask = languages == language
        coverage[language] = LinkCoverage(
            word_count=int(mask.sum()),
            linked_word_count=int(is_linked[mask].sum()),
            token_count=int(token_counts[mask].sum()),
            linked_token_count=int(token_counts[mask & is_linked].sum()),
        )
    return coverage


def write_coverage(coverage: Mapping[str, LinkCoverage], path: StrPath) -> None:
    """Write `link_coverage.csv`."""
    rows = [
        [language, *counts, round(counts.linked_fraction, 4)]
        for language, counts in coverage.items()
    ]
    write_csv(path, CSV_HEADER, rows)


def log_coverage(coverage: Mapping[str, LinkCoverage]) -> None:
    """Log each language's coverage, as a warning if it is low in a multilingual corpus."""
    for language, counts in coverage.items():
        fraction = counts.linked_fraction
        message = f"{fraction:.0%} of the tokens in `{language}` are linked to another language"
        if len(coverage) > 1 and fraction < MIN_LINKED_FRACTION:
            logger.warning(
                "Only %s: add a dictionary under `links`, or topics may not match", message
            )
        else:
            logger.info(message)
