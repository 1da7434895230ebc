"""Construction of the training corpus, and of each input row's status, from tokenised batches."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from siyaq.corpus import Corpus, Vocabulary
from siyaq.errors import SiyaqError
from siyaq.io.files import StrPath, write_atomically
from siyaq.text import statuses
from siyaq.text.base_settings import BaseSettings, Preprocessed
from siyaq.text.batches import hash_documents, merge_batches, remap_word_ids, select_tokens
from siyaq.text.form_counter import FormCounter
from siyaq.text.languages import LanguageResolver
from siyaq.text.neighbours import select_with_neighbours
from siyaq.text.phrase_matcher import PhraseMatcher, parse_phrases
from siyaq.text.phrases import find_phrases, merge_phrases
from siyaq.text.pruning import Pruning
from siyaq.text.stopwords import StopWords
from siyaq.text.tokenized_batch import TokenizedBatch
from siyaq.utils.logging import logger
from siyaq.utils.ragged import expand_segment_ids

# Each batch with the mask of tokens that are not stop words. Must support repeated iteration.
type MaskedBatches = Iterable[tuple[TokenizedBatch, np.ndarray]]
_EMPTY_VOCABULARY = Vocabulary([], [], [])


@dataclass(frozen=True, eq=False)
class RowMetadata:
    """The outcome of preprocessing for each input row. All arrays have shape (rows,).

    Attributes:
        language: The ISO 639 code.
        status: `ok`, or the reason that the row is not modelled.
        token_count: The number of tokens that remain.
        document: The row's index in the corpus, which duplicates share. -1 unless `status` is `ok`.
    """

    language: np.ndarray
    status: np.ndarray
    token_count: np.ndarray
    document: np.ndarray

    def to_columns(self) -> dict[str, np.ndarray]:
        """Return the arrays under their column names in `rows.parquet`."""
        return {
            "language": self.language,
            "status": self.status,
            "tokens": self.token_count,
            "document": self.document,
        }


def preprocess(
    texts: Iterable[str | None],
    languages: Iterable[str | None] | None = None,
    tokenized: bool = False,
    *,
    stopwords: StopWords | None = None,
    pruning: Pruning | None = None,
    phrases: Sequence[str] = (),
    automatic_phrases: bool = False,
    base: Preprocessed | None = None,
) -> tuple[Corpus, RowMetadata]:
    """Tokenise, filter, stem, prune and deduplicate texts in memory, as the workflow does.

    Args:
        texts: A list or a Series, with a text for each row. A missing value is an empty text.
        languages: A language name or code for each row. Missing ones are identified.
        tokenized: Whether to split words at whitespace only.
        stopwords: The tokens to remove. The default is the built-in lists and numbers.
        pruning: Limits on document frequency. The default depends on the corpus size.
        phrases: Multiword expressions to count as single words.
        automatic_phrases: Whether also to detect phrases of up to 4 words, by normalised pointwise
            mutual information.
        base: A model to update with `Updated`. Its languages, stop words and phrases apply too, no
            further phrase is detected, and the vocabulary includes its words.

    Returns:
        The corpus of distinct documents, and each row's language, status and document index.

    Raises:
        SiyaqError: If no token remains, or `languages` and `texts` differ in length.
    """
    batch = TokenizedBatch.from_texts(texts, languages, tokenized)
    resolver = LanguageResolver.from_label_counts(Counter(batch.language_labels.tolist()))
    stopwords = stopwords or StopWords()
    base_settings = None if base is None else BaseSettings.from_model(base, tokenized)
    if base_settings:
        resolver = base_settings.extend_resolver(resolver)
        stopwords = base_settings.extend_stop_words(stopwords)
    batches = [(batch, stopwords.compute_keep_mask(batch, resolver))]
    return build_corpus(
        batches,
        resolver,
        stopwords,
        tokenized,
        pruning,
        phrases,
        automatic_phrases,
        base=base_settings,
    )


def build_corpus(
    batches: MaskedBatches,
    resolver: LanguageResolver,
    stopwords: StopWords,
    tokenized: bool = False,
    pruning: Pruning | None = None,
    phrases: Sequence[str] = (),
    automatic_phrases: bool = False,
    keep_neighbours: bool = True,
    base: BaseSettings | None = None,
) -> tuple[Corpus, RowMetadata]:
    """Merge phrases, prune and deduplicate. The corpus does not depend on the order of rows.

    `Corpus.neighbours` takes 12 bytes per token, and only sense induction reads it.
    """
    phrase_set = parse_phrases(phrases, resolver.modelled) | (base.phrases if base else set())
    # A new phrase would take its words' tokens from the base model's topics.
    for _ in range(
        2 if automatic_phrases and not base else 0
    ):  # bigrams, then pairs that include those
        stemmed = _stem_batches(batches, resolver, PhraseMatcher(phrase_set))
        phrase_set |= find_phrases((corpus, keep_mask) for corpus, keep_mask, _ in stemmed)

    form_counter = FormCounter()
    select = select_with_neighbours if keep_neighbours else select_tokens
    corpora, batch_statuses = [], []
    for corpus, keep_mask, status in _stem_batches(batches, resolver, PhraseMatcher(phrase_set)):
        corpus = form_counter.add_batch(select(corpus, keep_mask))
        corpora.append(replace(corpus, vocabulary=_EMPTY_VOCABULARY))
        batch_statuses.append(status)
    status = np.concatenate(batch_statuses)
    languages = np.concatenate([corpus.languages for corpus in corpora])
    status[(status == statuses.OK) & (_get_row_lengths(corpora) == 0)] = statuses.STOP_WORDS

    vocabulary, ubiquitous_terms = _prune_vocabulary(
        corpora,
        languages,
        form_counter,
        pruning or Pruning(),
        base.ubiquitous_terms if base else {},
    )
    if base:
        vocabulary = base.vocabulary.merge(vocabulary)
    word_index = vocabulary.build_word_index()
    words = ((language, term) for language, term in form_counter.word_index)
    new_word_ids = np.array([word_index.get(word, -1) for word in words], np.int32)
    for index, corpus in enumerate(corpora):  # in place, to bound peak memory
        corpora[index] = remap_word_ids(corpus, new_word_ids, vocabulary)
    lengths = _get_row_lengths(corpora)
    status[(status == statuses.OK) & (lengths == 0)] = statuses.PRUNED
    status_counts = Counter(status.tolist()).most_common()
    summary = ", ".join(f"{count:,} {name}" for name, count in status_counts)
    if not lengths.any():
        raise SiyaqError(f"No word is left to model in the {status.size:,} rows: {summary}")

    corpus, document_ids = _deduplicate_documents(corpora, vocabulary)
    logger.info(
        f"{status.size:,} rows: {summary}. After deduplication: {len(corpus):,} documents, "
        f"{corpus.words.size:,} tokens, {len(vocabulary):,} words"
    )
    preprocessing = {
        "tokenized": tokenized,
        "languages": resolver.to_json(),
        "stopwords": stopwords.to_json(),
        "phrases": [[language, *terms] for language, terms in sorted(phrase_set)],
        "ubiquitous": ubiquitous_terms,
    }
    rows = RowMetadata(languages, status, lengths, document_ids)
    return replace(corpus, preprocessing=preprocessing), rows


def write_corpus_size(corpus: Corpus, path: StrPath) -> None:
    """Write the counts from which the workflow estimates later jobs' memory and runtime."""
    size = {"tokens": corpus.words.size, "words": len(corpus.vocabulary)}
    with write_atomically(path) as temporary_path:
        temporary_path.write_text(json.dumps(size) + "\n")


def _stem_batches(
    batches: MaskedBatches, resolver: LanguageResolver, matcher: PhraseMatcher
) -> Iterator[tuple[Corpus, np.ndarray, np.ndarray]]:
    """Yield each batch's terms with phrases merged, its keep mask, and its rows' statuses."""
    for batch, keep_mask in batches:
        corpus = batch.to_corpus(resolver.resolve_languages(batch.language_labels))
        status = batch.statuses.astype(object)
        is_rare = ~np.isin(corpus.languages, resolver.modelled)
        status[(status == statuses.OK) & is_rare] = statuses.RARE_LANGUAGE
        keep_mask = keep_mask & np.repeat(status == statuses.OK, corpus.lengths)
        yield *merge_phrases(corpus, keep_mask, matcher), status


def _prune_vocabulary(
    corpora: list[Corpus],
    languages: np.ndarray,
    form_counter: FormCounter,
    pruning: Pruning,
    base_ubiquitous: dict[str, list[str]],
) -> tuple[Vocabulary, dict[str, list[str]]]:
    """Return the pruned vocabulary, and each language's terms that are too frequent.

    Where a base model has decided the latter, any other frequent word may be a new subject's.
    """
    word_index = form_counter.word_index
    hashes = np.concatenate([hash_documents(corpus, corpus.words) for corpus in corpora])
    is_counted = np.zeros(hashes.size, bool)
    is_counted[np.unique(hashes, return_index=True)[1]] = True
    is_counted &= _get_row_lengths(corpora) > 0
    frequencies = _compute_document_frequencies(corpora, is_counted, len(word_index))

    all_forms = form_counter.get_most_frequent_forms()
    all_terms = [term for _, term in word_index]
    all_languages = np.array([language for language, _ in word_index], str)
    selected_ids: list[int] = []
    ubiquitous_terms = dict(base_ubiquitous)
    for language, post_count in sorted(Counter(languages[is_counted].tolist()).items()):
        word_ids, limits = np.flatnonzero(all_languages == language), pruning
        if language in base_ubiquitous:
            word_ids = word_ids[[all_terms[i] not in base_ubiquitous[language] for i in word_ids]]
            limits = replace(pruning, max_share=1)
        terms = [all_terms[word_id] for word_id in word_ids.tolist()]
        indices = limits.select_terms(terms, frequencies[word_ids], post_count)
        selected_ids += word_ids[indices].tolist()
        minimum, maximum = limits.compute_bounds(frequencies[word_ids], post_count)
        too_frequent_ids = word_ids[frequencies[word_ids] > maximum].tolist()
        too_frequent = sorted(all_forms[word_id] for word_id in too_frequent_ids)
        ubiquitous_terms.setdefault(language, sorted(all_terms[i] for i in too_frequent_ids))
        logger.info(
            f"{language}: a word must be in {minimum:,} to {maximum:,} of {post_count:,} distinct "
            f"posts. Above the maximum: {', '.join(too_frequent) or 'none'}"
        )
    terms = [all_terms[word_id] for word_id in selected_ids]
    forms = [all_forms[word_id] for word_id in selected_ids]
    return Vocabulary(terms, all_languages[selected_ids].tolist(), forms), ubiquitous_terms


def _compute_document_frequencies(
    corpora: list[Corpus], row_mask: np.ndarray, word_count: int
) -> np.ndarray:
    """Return the number of rows in `row_mask` that contain each word."""
    frequencies = np.zeros(word_count, np.int64)
    for corpus, batch_mask in zip(corpora, _split_by_batch(corpora, row_mask), strict=True):
        pairs = expand_segment_ids(corpus.starts) << 32 | corpus.words
        pairs = np.sort(pairs[np.repeat(batch_mask, corpus.lengths)])
        word_ids = pairs[np.diff(pairs, prepend=-1) > 0] & 0xFFFFFFFF
        frequencies += np.bincount(word_ids, minlength=word_count)
    return frequencies


def _deduplicate_documents(
    corpora: list[Corpus], vocabulary: Vocabulary
) -> tuple[Corpus, np.ndarray]:
    """Return the distinct documents in `Corpus.get_content_order`, and each row's document id."""
    digests = np.concatenate([corpus.compute_digests() for corpus in corpora])
    # Duplicates may differ in removed tokens, and which one is kept must not depend on row order.
    context_hashes = np.concatenate([_hash_removed_tokens(corpus) for corpus in corpora])
    rows = np.lexsort((context_hashes, *digests.view(">u8").reshape(-1, 2).T[::-1]))
    rows = rows[_get_row_lengths(corpora)[rows] > 0]
    is_first = np.append(True, digests[rows[1:]] != digests[rows[:-1]])
    document_ids = np.full(digests.size, -1)
    document_ids[rows] = np.cumsum(is_first) - 1
    target_indices = document_ids.copy()
    target_indices[rows[~is_first]] = -1
    return merge_batches(
        corpora, _split_by_batch(corpora, target_indices), vocabulary
    ), document_ids


def _hash_removed_tokens(corpus: Corpus) -> np.ndarray:
    """Return a hash of each document's `opens_sentence` and `neighbours`."""
    token_hashes = np.asarray(corpus.opens_sentence, np.uint32)
    for codes in () if corpus.neighbours is None else corpus.neighbours.T:
        token_hashes = token_hashes * np.uint32(0x9E3779B1) + codes
    return hash_documents(corpus, token_hashes)


def _get_row_lengths(corpora: list[Corpus]) -> np.ndarray:
    return np.concatenate([corpus.lengths for corpus in corpora])


def _split_by_batch(corpora: list[Corpus], row_values: np.ndarray) -> list[np.ndarray]:
    return np.split(row_values, np.cumsum([len(corpus) for corpus in corpora])[:-1])
