"""The fixed structure of the concept model: the rows from which each word can be generated.

A row is a concept, or a word with no link. Rows belong to groups, and a topic has a distribution
over each group. A token's language alone selects the group, so a topic's likelihood does not
depend on its mix of languages.
"""

from dataclasses import dataclass

import numpy as np

from siyaq.corpus import Corpus
from siyaq.lexicon.links import Links
from siyaq.samplers.links import compute_ratio_threshold, normalize_link_weights
from siyaq.utils.ragged import compute_offsets

SKEW_TOLERANCE = 15.0  # allows a ratio of 3 in documents of 185 tokens
PSEUDO_COUNT = 2.0  # per language, so that no rare concept is skewed by chance


@dataclass(frozen=True, eq=False)
class ConceptPaths:
    """Path `j` leads from row `rows[j]` to word `words[j]`. A word's paths are adjacent."""

    words: np.ndarray
    rows: np.ndarray
    probabilities: np.ndarray  # p(path | word), by the link weights alone
    weights: np.ndarray  # p(the row's group | language) · p(word | row, language)
    row_groups: np.ndarray  # (rows,)

    @property
    def word_offsets(self) -> np.ndarray:
        """The range of each word's paths, of shape (words + 1,)."""
        return compute_offsets(np.bincount(self.words))


def compute_default_lean_ratio(corpus: Corpus) -> float:
    return compute_ratio_threshold(SKEW_TOLERANCE, max(1, corpus.lengths.mean()))


def build_concept_paths(corpus: Corpus, links: Links, lean_ratio: float) -> ConceptPaths:
    vocabulary_size = len(corpus.vocabulary)
    unlinked_words = np.setdiff1d(np.arange(vocabulary_size), links.words)
    row_sizes = np.concatenate([np.diff(links.starts), np.ones_like(unlinked_words)])
    words = np.concatenate([links.words, unlinked_words]).astype(np.int32)
    rows = np.repeat(np.arange(row_sizes.size, dtype=np.int32), row_sizes)
    link_weights = np.concatenate([links.weights, np.ones(unlinked_words.size)])
    order = np.argsort(words, kind="stable")
    words, rows = words[order], rows[order]
    probabilities = normalize_link_weights(words, link_weights[order])

    codes, word_languages = np.unique(corpus.vocabulary.languages, return_inverse=True)
    languages = word_languages[words]
    frequencies = np.maximum(np.bincount(corpus.words, minlength=vocabulary_size), 1)
    expected_counts = probabilities * frequencies[words]
    row_language = np.zeros((row_sizes.size, codes.size))
    np.add.at(row_language, (rows, languages), expected_counts)
    row_groups = _group_rows(row_language, lean_ratio)
    group_language = np.zeros((row_groups.max() + 1, codes.size))
    np.add.at(group_language, row_groups, row_language)
    group_language /= group_language.sum(axis=0)
    group_probabilities = group_language[row_groups[rows], languages]
    weights = group_probabilities * expected_counts / row_language[rows, languages]
    return ConceptPaths(words, rows, probabilities, weights, row_groups)


def _group_rows(row_language: np.ndarray, lean_ratio: float) -> np.ndarray:
    """Group rows by the languages that have them, and by those that they are skewed towards.

    Among balanced concepts, a skewed one would draw one language's posts into separate topics.
    Among concepts with the same skew, it carries no information about the language.
    """
    totals, is_present = row_language.sum(axis=0), row_language > 0
    rates = (row_language / totals + PSEUDO_COUNT / totals.mean()) * is_present
    is_frequent = rates * lean_ratio >= rates.max(axis=1, keepdims=True)
    return np.unique(np.hstack([is_present, is_frequent]), axis=0, return_inverse=True)[1]
