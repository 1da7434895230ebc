"""What the clustering knows of one language's words and documents."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from siyaq.clustering.labels import normalize_rows
from siyaq.corpus import Corpus, Vocabulary
from siyaq.lexicon.embeddings import DIMENSION, LANGUAGES, SCALE, look_up_terms
from siyaq.utils.ragged import expand_segment_ids

MAX_DOCUMENTS = 50_000  # of a language; a larger corpus is sampled
MAX_WORDS = 20_000  # of a language
MAX_KEYWORDS = 24  # of a document, so that an article weighs no more than a long post

# Specificity is a logistic function of log10(frequency in the corpus / in general text).
MIN_SPECIFICITY, SPECIFICITY_MIDPOINT, SPECIFICITY_SLOPE = 0.15, 1.5, 2.5
CAPITAL_BONUS = 0.3
MIN_GENERAL_FREQUENCY = 1e-6
DEFAULT_SPECIFICITY = 0.6  # in a language with no table of frequencies
# Posts name days far more often than general text does, whatever their subject.
DAY_WORDS = frozenset(
    """
    monday tuesday wednesday thursday friday saturday sunday today tonight tomorrow yesterday
    الاثنين الثلاثاء الأربعاء الاربعاء الخميس الجمعة السبت الأحد الاحد اليوم الليلة غدا أمس امس
    周一 周二 周三 周四 周五 周六 周日 今天 今晚 明天 昨天
    """.split()  # noqa: SIM905
)
STATIC_VECTOR_WEIGHT = 0.2  # of a word's shipped vector, against the mean of its documents


@dataclass(frozen=True, eq=False)
class LanguageFeatures:
    """A sample of one language's documents, over the words in `word_ids`.

    Attributes:
        word_ids: The corpus's id of each column.
        keywords: Indicators of shape (documents, words).
        frequencies: The number of documents that have each word as a keyword.
        specificity: How likely each word is to name a subject, from 0 to 1.
        salience: Each word's weight in the selection of keywords.
        word_vectors: Centred embeddings, of shape (words, DIMENSION).
        document_vectors: Unit vectors, of shape (documents, DIMENSION).
    """

    word_ids: np.ndarray
    keywords: csr_array
    frequencies: np.ndarray
    specificity: np.ndarray
    salience: np.ndarray
    word_vectors: np.ndarray
    document_vectors: np.ndarray


def count_words(corpus: Corpus) -> csr_array:
    """Return the counts of shape (documents, words)."""
    arrays = np.ones(corpus.words.size), corpus.words, corpus.starts
    counts = csr_array(arrays, (len(corpus), len(corpus.vocabulary)), copy=True)
    counts.sum_duplicates()
    return counts


def select_keywords(counts: csr_array, salience: np.ndarray) -> csr_array:
    """Return indicators of each document's `MAX_KEYWORDS` words of highest count × salience."""
    is_selected = salience[counts.indices] > 0
    rows = expand_segment_ids(counts.indptr)
    entries = np.flatnonzero((np.diff(counts.indptr) > MAX_KEYWORDS)[rows])  # of long documents
    order = np.lexsort((-counts.data[entries] * salience[counts.indices[entries]], rows[entries]))
    is_selected[entries[order[entries - counts.indptr[rows[entries]] >= MAX_KEYWORDS]]] = False
    arrays = is_selected.astype(np.float32), counts.indices.copy(), counts.indptr.copy()
    keywords = csr_array(arrays, counts.shape)
    keywords.eliminate_zeros()
    return keywords


def compute_specificity(
    vocabulary: Vocabulary, word_ids: np.ndarray, counts: np.ndarray
) -> np.ndarray:
    """Return how specific to the corpus one language's `word_ids` are, given their `counts`."""
    language = vocabulary.languages[word_ids[0]]
    if language not in LANGUAGES:
        return np.full(word_ids.size, DEFAULT_SPECIFICITY)
    terms = [vocabulary.terms[word_id] for word_id in word_ids]
    general = look_up_terms(terms, [language] * len(terms)).frequencies.astype(float)
    keyness = np.log10(np.maximum(counts, 0.5) / max(counts.sum(), 1))
    keyness -= np.log10(np.maximum(general, MIN_GENERAL_FREQUENCY))
    prefixes = (vocabulary.forms[word_id][:2] for word_id in word_ids)  # as in "iPad"
    keyness += CAPITAL_BONUS * np.array([prefix != prefix.lower() for prefix in prefixes])
    logistic = 1 / (1 + np.exp(SPECIFICITY_SLOPE * (SPECIFICITY_MIDPOINT - keyness)))
    logistic[[vocabulary.forms[word_id].lower() in DAY_WORDS for word_id in word_ids]] = 0
    return np.round(MIN_SPECIFICITY + (1 - MIN_SPECIFICITY) * logistic, 2)


def look_up_vectors(vocabulary: Vocabulary, word_ids: np.ndarray) -> np.ndarray:
    """Return the shipped vectors of one language's `word_ids`, with a mean length of about 1.

    In a language without a table they are fixed pseudorandom vectors, so that averaging over
    documents gives a random projection of the co-occurrence matrix.
    """
    language = vocabulary.languages[word_ids[0]]
    if language not in LANGUAGES:
        signs = np.random.default_rng(0).integers(0, 2, (word_ids.size, DIMENSION)) * 2 - 1
        return signs / np.sqrt(DIMENSION)
    terms = [vocabulary.terms[word_id] for word_id in word_ids]
    return look_up_terms(terms, [language] * len(terms)).vectors / SCALE


def extract_features(sample: Corpus) -> LanguageFeatures:
    """Return the features of `sample`, whose documents are all in one language."""
    counts = count_words(sample)
    all_frequencies = np.bincount(counts.indices, minlength=counts.shape[1])
    word_ids = np.sort(np.argsort(-all_frequencies, kind="stable")[:MAX_WORDS])
    word_ids = word_ids[all_frequencies[word_ids] > 0]
    counts, frequencies = counts[:, word_ids], all_frequencies[word_ids]
    specificity = compute_specificity(sample.vocabulary, word_ids, frequencies)
    # A word that nearly every document has, such as a search term, distinguishes no subject.
    specificity = (specificity * (1 - (frequencies / len(sample)) ** 4)).round(2).clip(0.01)
    idf = np.log1p(len(sample) / (frequencies + 1))
    salience = np.round(idf * np.sqrt(specificity), 3).astype(np.float32)
    keywords = select_keywords(counts, salience)

    # The encoder knows few names and no jargon, so a word also takes the mean of its documents.
    static_vectors = look_up_vectors(sample.vocabulary, word_ids)
    weighted_counts = counts.sqrt()
    word_vectors = counts.sign().T @ _embed_documents(weighted_counts, static_vectors)
    word_vectors *= (idf / np.average(idf, weights=frequencies) / (frequencies + 2))[:, None]
    centred = static_vectors - np.average(static_vectors, axis=0, weights=frequencies)
    word_vectors += STATIC_VECTOR_WEIGHT * centred * static_vectors.any(axis=1, keepdims=True)
    return LanguageFeatures(
        word_ids=word_ids,
        keywords=keywords,
        frequencies=np.maximum(np.bincount(keywords.indices, minlength=word_ids.size), 0.5),
        specificity=specificity,
        salience=salience,
        word_vectors=word_vectors,
        document_vectors=_embed_documents(weighted_counts, word_vectors),
    )


def _embed_documents(weighted_counts: csr_array, word_vectors: np.ndarray) -> np.ndarray:
    vectors = normalize_rows(weighted_counts @ word_vectors)
    return normalize_rows(vectors - vectors.mean(axis=0))
