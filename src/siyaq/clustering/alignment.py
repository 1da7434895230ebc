"""Joining the topics of different languages where they have the same subject."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array, vstack

from siyaq.clustering.features import LanguageFeatures
from siyaq.clustering.topics import compute_profiles
from siyaq.lexicon.links import Links

MIN_SIMILARITY = 0.6
# One shared concept may be a homonym, as with Big Brother and the Muslim Brothers, so the concepts
# after the strongest count this much more.
CORROBORATION_WEIGHT = 2.0
UNLINKED_ODDS = 0.3  # that a word has none of its linked meanings


def align_topics(
    languages: Sequence[tuple[LanguageFeatures, np.ndarray]], word_count: int, links: Links
) -> list[np.ndarray]:
    """Return, for each language, the global id of each of its topics.

    A topic joins the most similar topic of an earlier language, if its highest-weighted words are
    linked to that topic's. Otherwise it stays a topic of one language.

    Args:
        languages: Each language's features and document labels, the largest language first.
        word_count: The size of the corpus's vocabulary.
        links: The concepts that link its words across languages.
    """
    word_concepts = _build_word_concepts(links, word_count)
    global_ids: list[np.ndarray] = []
    earlier = csr_array((0, len(links)))
    topic_count = 0
    for features, labels in languages:
        concepts = compute_profiles(features, labels) @ word_concepts[features.word_ids]
        ids = np.full(concepts.shape[0], -1)
        if earlier.nnz:
            best = (concepts @ earlier.T).toarray().argmax(axis=1)
            shared = concepts * earlier[best]
            totals, strongest = shared.sum(axis=1), shared.max(axis=1).toarray()
            is_joined = totals + CORROBORATION_WEIGHT * (totals - strongest) >= MIN_SIMILARITY
            ids[is_joined] = np.concatenate(global_ids)[best[is_joined]]
        new_count = np.count_nonzero(ids < 0)
        ids[ids < 0] = topic_count + np.arange(new_count)
        topic_count += int(new_count)
        global_ids.append(ids)
        earlier = vstack([earlier, concepts], "csr")
    return global_ids


def _build_word_concepts(links: Links, word_count: int) -> csr_array:
    """Return sqrt p(concept | word), so that a product of profiles is at most their cosine."""
    totals = np.bincount(links.words, links.weights, word_count) + UNLINKED_ODDS
    values = np.sqrt(links.weights / totals[links.words])
    return csr_array((values, links.words, links.starts), (len(links), word_count)).T.tocsr()
