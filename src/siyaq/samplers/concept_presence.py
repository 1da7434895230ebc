"""The agreement test, which withdraws topics from languages that do not share their subject.

`presence` is bool of shape (languages, topics). A topic is *exclusive* if it has one language.
"""

import numpy as np

from siyaq.samplers.concept_agreement import TopicDocuments

TEST_COUNT = 6
TEST_PERIOD = 0.7, 0.8  # fractions of the sweeps: after the annealing, and before the averaging
RAMP_TESTS = 3  # these are more lenient, so that a topic can lose its unsupported documents first

# A broad topic is tested in the languages that have these fractions of its documents and of the
# mean topic's. Other languages use it as a minor topic, which keeps their proportions comparable.
MIN_TOPIC_FRACTION, MIN_MEAN_SIZE_FRACTION = 0.07, 0.05

# The mean profile norm of broad topics, such as news sections, and of narrow ones, such as people.
# Languages discuss a broad subject in different terms, but a narrow one by the same names.
BROAD_NORM, NARROW_NORM = 0.05, 0.065
MIN_BROAD_COSINE, MIN_NARROW_COSINE = 0.09, 0.62
MIN_SUPPORT_RATIO = 0.45  # for `find_unsupported_documents`, if topics are narrow

DIVISOR_OFFSET = 0.3  # in `_allocate_topics`; a small value favours a language's first topic


def schedule_tests(sweep_count: int) -> list[int]:
    """Return the indices of the sweeps that an agreement test precedes."""
    fractions = np.linspace(*TEST_PERIOD, TEST_COUNT + 1)[1:]
    return sorted({round(fraction * sweep_count) for fraction in fractions.tolist()} - {0})


def revise_presence(
    documents: TopicDocuments, presence: np.ndarray, is_seeded: np.ndarray, test_index: int
) -> tuple[np.ndarray, np.ndarray]:
    """Return the new presence, and a bool for each document: whether it leaves its main topic.

    `is_seeded` has the shape of `presence`. A topic stays in the languages of its seed words.
    """
    sizes = documents.sizes
    comparisons = map(documents.compare_profiles, range(documents.topic_count))
    cosines, norms = map(np.array, zip(*comparisons, strict=True))
    narrowness = np.interp(np.average(norms.T, weights=sizes), [BROAD_NORM, NARROW_NORM], [0, 1])
    # Among narrow topics, a diffuse profile has no subject. It agrees only because the sampler
    # selected its documents for their linked words.
    weights = norms / np.maximum(norms, NARROW_NORM * narrowness)
    cosines *= weights[:, :, None] * weights[:, None, :]
    ramp = np.interp(test_index, [0, RAMP_TESTS], [0.5, 1])
    min_cosine = max(MIN_BROAD_COSINE, float(MIN_NARROW_COSINE * narrowness * ramp))
    min_sizes = np.maximum(
        MIN_TOPIC_FRACTION * sizes.sum(axis=0),
        MIN_MEAN_SIZE_FRACTION * sizes.sum() / documents.topic_count,
    )
    is_tested = presence & (sizes >= min_sizes * (1 - narrowness))

    revised, free_topics = presence.copy(), []
    for topic in np.flatnonzero(is_tested.sum(axis=0) > 1).tolist():
        languages = np.flatnonzero(is_tested[:, topic])
        is_retained = _select_agreeing_languages(
            cosines[topic][np.ix_(languages, languages)], sizes[languages, topic], min_cosine
        )
        revised[languages, topic] = is_retained
        if not is_retained.any() and not is_seeded[:, topic].any():
            revised[:, topic] = False
            free_topics.append(topic)
    revised |= is_seeded
    _allocate_topics(revised, sizes, free_topics, is_seeded.any(axis=0))
    for language in np.flatnonzero(~revised.any(axis=1)):  # every language needs a topic
        revised[language, sizes[language].argmax()] = True

    is_displaced = ~revised[documents.languages, documents.main_topics]
    is_shared = is_tested & revised
    has_exclusive_topic = _get_exclusive_mask(revised).any(axis=1)
    for topic in np.flatnonzero((is_shared.sum(axis=0) > 1) & (narrowness > 0)).tolist():
        unsupported = documents.find_unsupported_documents(
            topic, np.flatnonzero(is_shared[:, topic]), MIN_SUPPORT_RATIO * narrowness
        )
        is_displaced[unsupported] = has_exclusive_topic[documents.languages[unsupported]]
    return revised, is_displaced


def select_destinations(
    documents: TopicDocuments, presence: np.ndarray, is_displaced: np.ndarray, doc_topic: np.ndarray
) -> np.ndarray:
    """Return each document's new main topic.

    The displaced documents of a language and topic move together, to the language's smallest
    exclusive topic. If it has none, each moves to the present topic that has most of its tokens.
    """
    destinations = documents.main_topics.copy()
    for language, is_exclusive in enumerate(_get_exclusive_mask(presence)):
        displaced = np.flatnonzero(is_displaced & (documents.languages == language))
        candidates = np.flatnonzero(is_exclusive if is_exclusive.any() else presence[language])
        if not is_exclusive.any():
            counts = doc_topic[np.ix_(displaced, candidates)]
            destinations[displaced] = candidates[counts.argmax(axis=1)]
            continue
        sources = documents.main_topics[displaced]
        source_sizes = np.bincount(sources, minlength=documents.topic_count)
        loads = documents.sizes[language, candidates]
        source_destinations = np.empty_like(source_sizes)
        for source in np.argsort(-source_sizes, kind="stable"):
            source_destinations[source] = candidates[loads.argmin()]
            loads[loads.argmin()] += source_sizes[source]
        destinations[displaced] = source_destinations[sources]
    return destinations


def _get_exclusive_mask(presence: np.ndarray) -> np.ndarray:
    return presence & (presence.sum(axis=0) == 1)


def _select_agreeing_languages(
    cosines: np.ndarray, sizes: np.ndarray, min_cosine: float
) -> np.ndarray:
    """Return the mask of the largest set of languages that agree with one of them, if any do."""
    agrees = cosines >= min_cosine
    np.fill_diagonal(agrees, False)
    np.fill_diagonal(agrees, agrees.any(axis=1))
    return agrees[(agrees * sizes).sum(axis=1).argmax()]


def _allocate_topics(
    presence: np.ndarray, sizes: np.ndarray, free_topics: list[int], is_seeded: np.ndarray
) -> None:
    """Make `free_topics` exclusive, in proportion to each language's documents in no shared topic.

    A language with under half of its proportion then also takes shared topics.
    """
    is_exclusive = _get_exclusive_mask(presence)
    demands, topic_counts = (
        (sizes * (is_exclusive | ~presence)).sum(axis=1),
        is_exclusive.sum(axis=1),
    )
    min_topic_counts = demands * presence.shape[1] // (2 * sizes.sum())
    fractions = sizes / np.maximum(sizes.sum(axis=0), 1)
    shared_topics = np.flatnonzero((presence.sum(axis=0) > 1) & ~is_seeded).tolist()
    while free_topics or (shared_topics and np.any(topic_counts < min_topic_counts)):
        is_eligible = bool(free_topics) | (topic_counts < min_topic_counts)
        language = np.argmax(is_eligible * demands / (topic_counts + DIVISOR_OFFSET))
        candidates = free_topics or shared_topics
        topic = candidates.pop(fractions[language, candidates].argmax())
        presence[:, topic] = np.arange(len(presence)) == language
        topic_counts[language] += 1
