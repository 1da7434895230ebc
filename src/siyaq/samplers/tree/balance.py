"""The selection of dictionary entries that do not reveal a document's language.

A tree's topics can split by language even if every word is linked: it is enough that one language
uses some entries far more than another does.
"""

from collections.abc import Sequence
from dataclasses import replace
from itertools import compress

import numpy as np

from siyaq.corpus import Corpus
from siyaq.lexicon.links import Links
from siyaq.samplers.links import compute_ratio_threshold, normalize_link_weights
from siyaq.utils.ragged import compute_offsets, expand_segment_ids

MIN_LANGUAGE_FRACTION = 0.05  # of the documents
SKEW_TOLERANCE = 9.0  # allows a ratio of 18 in headlines, and of 2 in articles
PSEUDO_COUNT = 10  # per language, so that no rare entry is rejected by chance


def find_main_languages(corpus: Corpus) -> list[str]:
    codes, counts = np.unique(corpus.languages[corpus.lengths > 0], return_counts=True)
    return codes[counts >= MIN_LANGUAGE_FRACTION * counts.sum()].tolist()


def select_balanced_entries(links: Links, corpus: Corpus, required_words: Sequence[int]) -> Links:
    """Return the entries that the main languages use about equally, or that have a required word.

    Returns all of `links` if no entry is balanced.
    """
    language_counts = _count_words_by_language(links, corpus)
    if len(language_counts) < 2:
        return links
    entries = expand_segment_ids(links.starts)
    probabilities = normalize_link_weights(links.words, links.weights)
    min_total = min(counts.sum() for counts in language_counts)
    scaled_counts = [
        probabilities * counts[links.words] * (min_total / counts.sum())
        for counts in language_counts
    ]
    entry_counts = PSEUDO_COUNT + np.array(
        [np.bincount(entries, counts, len(links)) for counts in scaled_counts]
    )
    max_ratio = compute_ratio_threshold(SKEW_TOLERANCE, corpus.lengths.mean())
    is_selected = entry_counts.max(axis=0) <= max_ratio * entry_counts.min(axis=0)
    if not is_selected.any():
        return links
    is_selected[entries[np.isin(links.words, required_words)]] = True
    return replace(
        links,
        words=links.words[is_selected[entries]],
        starts=compute_offsets(np.diff(links.starts)[is_selected]),
        synsets=list(compress(links.synsets, is_selected)),
        weights=links.weights[is_selected[entries]],
    )


def _count_words_by_language(links: Links, corpus: Corpus) -> list[np.ndarray]:
    """Return the word frequencies of each main language that the links cover well enough."""
    frequencies = np.bincount(corpus.words, minlength=len(corpus.vocabulary))
    word_languages = np.array(corpus.vocabulary.languages)
    by_language = [frequencies * (word_languages == code) for code in find_main_languages(corpus)]
    # A language with hardly any links would make the entries of all the others unbalanced.
    linked_words = np.unique(links.words)
    coverages = [counts[linked_words].sum() / counts.sum() for counts in by_language]
    return list(compress(by_language, [value >= max(coverages) / 4 for value in coverages]))
