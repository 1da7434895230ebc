"""Adding topics to a fitted model, for the subjects of a later corpus that it lacks.

The corpus is clustered together with surrogates of the model's training documents. A cluster whose
distinctive words are rare in the surrogates is a new subject. See docs/methods/updates.md.
"""

from typing import NamedTuple

import numpy as np

from siyaq.clustering.alignment import align_topics
from siyaq.clustering.features import MAX_DOCUMENTS, LanguageFeatures, extract_features
from siyaq.clustering.labels import (
    build_membership,
    compact_labels,
    count_members,
    multiply_exactly,
    normalize_rows,
    relabel,
)
from siyaq.clustering.mixture import MIN_LANGUAGE_DOCUMENTS, MixtureParameters
from siyaq.clustering.scoring import WEIGHT_SCALE, estimate_weights
from siyaq.clustering.surrogates import build_surrogates
from siyaq.clustering.topics import MIN_SIZE, compute_profiles, find_themes, find_topics
from siyaq.corpus import Corpus
from siyaq.lexicon.links import Links
from siyaq.utils.parallel import map_in_threads

# Few surrogates, so that a subject of a few documents is not lost among them.
MIN_SURROGATE_LIMIT, MAX_SURROGATE_LIMIT = 2000, 20_000
# A cluster is new if the corpus, rather than the surrogates, has `MIN_NOVELTY` of its distinctive
# words' tokens. An old subject has 0.5 or less unless it has surged, and its cluster then has
# `MAX_TOPIC_FRACTION` of an old topic's surrogates.
MIN_NOVELTY, MAX_TOPIC_FRACTION = 0.7, 0.4
MIN_OVERLAP = 3  # surrogates of an old topic, for a cluster to stand for it
DEFAULT_LENGTH = 10  # of a surrogate, in a language that the corpus lacks
# A broad subject falls into many small clusters. A new cluster below this multiple of the square
# root of the corpus's size joins the most similar new cluster, given this cosine of embeddings.
FRAGMENT_SIZE_FACTOR, MIN_FRAGMENT_COSINE = 0.5, 0.25
MIN_DISTINCTIVE_COUNT = 3  # of a word in an added topic
MIN_NEW_DOCUMENTS = 5
UNRESOLVED = -2  # the topic of a cluster that is new in its language


class LanguageClusters(NamedTuple):
    """The clusters of one language's documents, which are followed by its surrogates.

    Attributes:
        language: An index into the vocabulary's sorted languages.
        labels: Each document's cluster.
        topics: Each cluster's topic: an old one, `UNRESOLVED`, or -1 for none.
        score: The sum of the documents' scores, in nats.
    """

    language: int
    features: LanguageFeatures
    labels: np.ndarray
    topics: np.ndarray
    score: float


def extend_mixture(
    base: MixtureParameters, word_topic: np.ndarray, corpus: Corpus, links: Links, thread_count: int
) -> tuple[MixtureParameters, np.ndarray, float]:
    """Return `base` with a column for each new subject. Its finite priors and weights are kept.

    Args:
        base: The old topics, over the vocabulary of `corpus`. A sampled model has no finite prior.
        word_topic: The old topics' counts, and in a last column those of documents without one.
        corpus: The documents in which to find new subjects.
        links: The concepts that link its words across languages.
        thread_count: The number of languages that are clustered at once.

    Returns:
        The parameters, whose new topics have theme -1; a mask of shape (languages, topics) that
        marks the new topics and the old topics that are new to a language; and the clustering's
        mean score per keyword.
    """
    codes, word_languages = np.unique(corpus.vocabulary.languages, return_inverse=True)
    order = corpus.get_content_order()
    order = order[corpus.lengths[order] > 0]

    def cluster_language(language: int) -> LanguageClusters | None:
        documents = order[corpus.languages[order] == codes[language]]
        sample = corpus.take(documents[:MAX_DOCUMENTS])
        fit = _cluster_language(language, sample, word_languages == language, word_topic)
        sampling_rate = len(sample) / max(documents.size, 1)
        min_size = FRAGMENT_SIZE_FACTOR * np.sqrt(order.size * sampling_rate)
        return fit and _merge_fragments(fit, min_size)

    fits = [fit for fit in map_in_threads(cluster_language, range(codes.size), thread_count) if fit]
    fits.sort(key=lambda fit: -fit.labels.size)
    old_count = base.themes.size
    cluster_topics = _resolve_topics(fits, old_count, len(corpus.vocabulary), links)
    padding = max([old_count, *(topics.max() + 1 for topics in cluster_topics)]) - old_count
    parameters = MixtureParameters(
        np.pad(base.word_weights, ((0, 0), (0, padding))),
        np.pad(base.priors, ((0, 0), (0, padding)), constant_values=-np.inf),
        base.salience.copy(),
        np.pad(base.themes, (0, padding), constant_values=-1),
    )
    is_added = np.zeros(parameters.priors.shape, bool)
    for fit, topics in zip(fits, cluster_topics, strict=True):
        added = np.unique(topics[fit.topics == UNRESOLVED])
        added = added[np.isinf(parameters.priors[fit.language, added])]
        if added.size:
            is_added[fit.language, added] = True
            _write_topics(parameters, fit, relabel(fit.labels, topics), added)
    keyword_count = sum(fit.features.keywords.nnz for fit in fits)
    return parameters, is_added, sum(fit.score for fit in fits) / max(keyword_count, 1)


def find_kept_topics(
    labels: np.ndarray, old_count: int, max_count: int | None = None
) -> np.ndarray:
    """Return the old topics, then the new ones that have enough of `labels`, largest first."""
    sizes = count_members(labels)[old_count:]
    order = np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes >= MIN_NEW_DOCUMENTS)]
    return np.concatenate([np.arange(old_count), old_count + order[:max_count]])


def _cluster_language(
    language: int, sample: Corpus, word_mask: np.ndarray, word_topic: np.ndarray
) -> LanguageClusters | None:
    word_ids, real_count = np.flatnonzero(word_mask), len(sample)
    mean_length = float(sample.lengths.mean()) if real_count else DEFAULT_LENGTH
    limit = min(max(real_count, MIN_SURROGATE_LIMIT), MAX_SURROGATE_LIMIT)
    words, starts, old_topics = build_surrogates(word_topic[word_ids], mean_length, limit)
    old_topics[old_topics == word_topic.shape[1] - 1] = -1
    if real_count + old_topics.size < MIN_LANGUAGE_DOCUMENTS:
        return None
    pooled = Corpus(
        np.concatenate([sample.words, word_ids[words]], dtype=np.int32),
        np.concatenate([sample.starts, sample.words.size + starts[1:]]),
        np.full(real_count + old_topics.size, sample.vocabulary.languages[word_ids[0]]),
        sample.vocabulary,
    )
    features = extract_features(pooled)
    if real_count >= MIN_SIZE:
        labels, mean_scores = find_topics(features)
    else:  # too few for a new topic, but another language's subject may join an old topic
        labels = compact_labels(np.concatenate([np.full(real_count, -1), old_topics]))
        mean_scores = [0.0]
    if labels.max() < 0:
        return None
    novelties = _compute_novelties(features, labels, sample.words, word_ids[words])
    topics = _match_clusters(labels, old_topics, novelties)
    return LanguageClusters(language, features, labels, topics, mean_scores[-1] * labels.size)


def _compute_novelties(
    features: LanguageFeatures, labels: np.ndarray, tokens: np.ndarray, surrogate_tokens: np.ndarray
) -> np.ndarray:
    """Return the fraction of each cluster's distinctive words' occurrences that is in `tokens`."""
    counts, surrogate_counts = (
        np.bincount(words, minlength=features.word_ids[-1] + 1)[features.word_ids]
        for words in (tokens, surrogate_tokens)
    )
    if not surrogate_tokens.size:
        return np.ones(labels.max() + 1)
    # The base model lacks its rarest words, so a word counts as seen once more.
    expected = surrogate_counts * max(1, tokens.size / surrogate_tokens.size) + 1
    return compute_profiles(features, labels).power(2) @ (counts / (counts + expected))


def _match_clusters(
    labels: np.ndarray, old_topics: np.ndarray, novelties: np.ndarray
) -> np.ndarray:
    """Return `LanguageClusters.topics`, given the topics of the surrogates that end `labels`."""
    real_count, membership = labels.size - old_topics.size, build_membership(labels)
    is_large = membership[:, :real_count].sum(axis=1) >= MIN_SIZE
    if old_topics.max(initial=-1) < 0:
        return np.where(is_large, UNRESOLVED, -1)
    old_membership = build_membership(old_topics)
    overlaps = (membership[:, real_count:] @ old_membership.T).toarray()
    fractions = overlaps / np.maximum(old_membership.sum(axis=1), MIN_SIZE)
    is_new = (novelties >= MIN_NOVELTY) & (fractions.max(axis=1) < MAX_TOPIC_FRACTION)
    topics = np.where(overlaps.max(axis=1) >= MIN_OVERLAP, overlaps.argmax(axis=1), -1)
    return np.where(is_new & is_large, UNRESOLVED, topics)


def _merge_fragments(fit: LanguageClusters, min_size: float) -> LanguageClusters:
    """Merge each unresolved cluster below `min_size` into a similar one, most similar first."""
    candidates, targets = np.flatnonzero(fit.topics == UNRESOLVED), np.arange(fit.topics.size)
    sums = build_membership(fit.labels) @ fit.features.document_vectors
    sizes = count_members(fit.labels)
    while (fragments := candidates[sizes[candidates] < min_size]).size:
        cosines = multiply_exactly(
            normalize_rows(sums[fragments]), normalize_rows(sums[candidates])
        )
        cosines[fragments[:, None] == candidates] = -1
        row, column = np.unravel_index(cosines.argmax(), cosines.shape)
        if cosines[row, column] < MIN_FRAGMENT_COSINE:
            break
        fragment, target = fragments[row], candidates[column]
        sums[target] += sums[fragment]
        sizes[target] += sizes[fragment]
        targets[targets == fragment] = target
        candidates = candidates[candidates != fragment]
    labels = compact_labels(relabel(fit.labels, targets))
    return fit._replace(labels=labels, topics=fit.topics[np.unique(targets)])


def _resolve_topics(
    fits: list[LanguageClusters], old_count: int, word_count: int, links: Links
) -> list[np.ndarray]:
    """Give each unresolved cluster the topic of its subject in another language, or a new one."""
    groups = align_topics([(fit.features, fit.labels) for fit in fits], word_count, links)
    group_topics: dict[int, int] = {}
    for fit, ids in zip(fits, groups, strict=True):
        for group, topic in zip(ids[fit.topics >= 0], fit.topics[fit.topics >= 0], strict=True):
            group_topics.setdefault(group, topic)
    resolved, topic_count = [fit.topics.copy() for fit in fits], old_count
    for fit, topics, ids in zip(fits, resolved, groups, strict=True):
        for cluster in np.flatnonzero(topics == UNRESOLVED):
            # The cluster's words are new, so it is no topic that its language already has.
            if group_topics.get(ids[cluster], -1) in fit.topics[fit.topics >= 0]:
                del group_topics[ids[cluster]]
            topics[cluster] = group_topics.setdefault(ids[cluster], topic_count)
            topic_count = max(topic_count, topics[cluster] + 1)
    return resolved


def _write_topics(
    parameters: MixtureParameters, fit: LanguageClusters, topics: np.ndarray, added: np.ndarray
) -> None:
    """Estimate one language's weights from its documents' `topics`, and store those of `added`."""
    features, labels = fit.features, compact_labels(topics)
    estimated = np.unique(topics[topics >= 0])
    weights = estimate_weights(features, labels, find_themes(features, labels))
    corrected = weights.words + weights.corrections.toarray()
    is_added, priors = np.isin(estimated, added), parameters.priors[fit.language]
    if not is_added.all():
        counts = (build_membership(labels)[is_added] @ features.keywords).toarray().T
        corrected[:, is_added] += _rebase_weights(counts, features.frequencies)
    # A sampled model has no weights, so its topics get some, to compete with the added ones.
    is_written = is_added | np.isinf(priors).all()
    written = estimated[is_written]
    parameters.word_weights[np.ix_(features.word_ids, written)] = corrected[:, is_written]
    priors[written] = weights.priors[is_written]
    is_unused = parameters.salience[features.word_ids] == 0
    parameters.salience[features.word_ids[is_unused]] = features.salience[is_unused]


def _rebase_weights(counts: np.ndarray, frequencies: np.ndarray) -> np.ndarray:
    """Return the change in the added topics' weights if the background omits their `counts`.

    The old weights are lifts over such a background. Without this, a name that was rare in an old
    topic would be as much evidence for it as for the new topic about that name.
    """
    others = np.maximum(frequencies - counts.sum(axis=1), 0)[:, None] + MIN_DISTINCTIVE_COUNT
    return np.rint(WEIGHT_SCALE * np.log1p(counts / others)) * (counts >= MIN_DISTINCTIVE_COUNT)
