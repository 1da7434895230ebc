"""The senses of all words in a corpus, with the feature counts that disambiguate new text."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from hashlib import blake2b
from typing import Self

import numpy as np

from siyaq.corpus import Corpus, Vocabulary
from siyaq.io.archive import read_archive, reject_invalid_content, write_archive
from siyaq.io.files import StrPath
from siyaq.kernels.counting import count_pairs
from siyaq.kernels.hdp.consensus import DEFAULT_ETA
from siyaq.kernels.hdp.contexts import POSITION_COUNT, Contexts, count_possible_keys, is_window_key
from siyaq.kernels.hdp.sampler import MAX_SENSES
from siyaq.kernels.hdp.sweeps import compute_occurrence_likelihoods, compute_sense_totals
from siyaq.senses.contexts import (
    DEFAULT_WINDOW,
    extract_contexts,
    iter_context_ranges,
    split_corpus,
)
from siyaq.senses.induction import cluster_contexts
from siyaq.utils.logging import create_progress_bar, logger
from siyaq.utils.parallel import map_in_threads
from siyaq.utils.ragged import compute_offsets, expand_segment_ids
from siyaq.utils.validation import validate_integer

FORMAT_VERSION = 2
MAX_TRAINING_OCCURRENCES = 5_000  # per word, to bound time and memory
MAX_WINDOW = 100


@dataclass(frozen=True, eq=False)
class Senses:
    """The induced senses of a vocabulary. Create one with `Senses.induce` or `Senses.load`.

    A *type* is a (word, sense) pair. Sense `s` of word `w` has the type id `type_starts[w] + s`.

    Attributes:
        window: The number of modelled words on each side that form a context.
        type_starts: Offsets of each word's types, int64 of shape (words + 1,).
        sizes: The number of training occurrences of each type, int64 of shape (types,).
        key_starts: Offsets of each word's keys, int64 of shape (words + 1,). A word with 1 sense
            has no keys.
        keys: Context features, encoded as in `kernels.hdp.contexts`, int32 of shape (keys,).
        counts: The frequency of each key in each sense, int32 of shape (keys, 16).
        vocabulary_digest: Identifies the vocabulary that the word ids refer to.
        spans_sentences: Whether a window continues past the ends of its sentence. False only in
            files of format version 1.
    """

    window: int
    type_starts: np.ndarray
    sizes: np.ndarray
    key_starts: np.ndarray
    keys: np.ndarray
    counts: np.ndarray
    vocabulary_digest: str
    spans_sentences: bool = True

    @classmethod
    def induce(
        cls,
        corpus: Corpus,
        *,
        min_count: int = 20,
        window: int = DEFAULT_WINDOW,
        seed: int = 1,
        threads: int = 1,
    ) -> Self:
        """Induce the senses of each frequent word, from up to 5,000 of its occurrences.

        A word's senses are the consensus of 16 Gibbs chains of a hierarchical Dirichlet process
        that is truncated at 16 senses. Neither `threads` nor document order affects the result.

        Args:
            corpus: The training documents.
            min_count: A word with fewer occurrences gets 1 sense. At least 2.
            window: The number of modelled words on each side that form a context, from 1 to 100.
            seed: The random seed, 0 or more.
            threads: The number of threads.

        Returns:
            The senses of every word in `corpus.vocabulary`.

        Raises:
            SiyaqError: If a parameter is out of range.

        References:
            Teh, Jordan, Beal and Blei (2006), "Hierarchical Dirichlet Processes".
        """
        min_count = validate_integer("min_count", min_count, 2)
        window = validate_integer("window", window, 1, MAX_WINDOW)
        seed = validate_integer("seed", seed, 0)
        threads = validate_integer("threads", threads, 1)
        is_frequent = np.bincount(corpus.words, minlength=len(corpus.vocabulary)) >= min_count
        sorted_corpus = corpus.take(corpus.get_content_order())
        contexts = extract_contexts(sorted_corpus, is_frequent * MAX_TRAINING_OCCURRENCES, window)

        word_ids = np.flatnonzero(is_frequent)
        senses_by_word = _cluster_word_contexts(contexts, word_ids, seed, threads)
        senses_per_word = np.ones(is_frequent.size, np.int64)
        senses_per_word[word_ids] = [senses.max() + 1 for senses in senses_by_word]
        is_ambiguous = senses_per_word > 1
        _log_induction_summary(word_ids.size, int(is_ambiguous.sum()), min_count)

        senses = np.concatenate([np.zeros(0, np.uint8), *senses_by_word])
        type_starts = compute_offsets(senses_per_word)
        types = type_starts[expand_segment_ids(contexts.word_starts)] + senses
        counts = count_features(contexts, np.repeat(senses, np.diff(contexts.starts)))
        is_kept = is_ambiguous[expand_segment_ids(contexts.key_starts)]
        return cls(
            window=window,
            type_starts=type_starts,
            sizes=np.bincount(types, minlength=type_starts[-1]),
            key_starts=compute_offsets(np.diff(contexts.key_starts) * is_ambiguous),
            keys=contexts.keys[is_kept],
            counts=counts[is_kept],
            vocabulary_digest=compute_vocabulary_digest(corpus.vocabulary),
        )

    @cached_property
    def senses_per_word(self) -> np.ndarray:
        """The number of senses of each word, of shape (words,)."""
        return np.diff(self.type_starts)

    @cached_property
    def proportions(self) -> np.ndarray:
        """p(sense | word) with add-one smoothing, float32 of shape (types,)."""
        word_ids, sizes = expand_segment_ids(self.type_starts), self.sizes + 1.0
        return (sizes / np.bincount(word_ids, sizes)[word_ids]).astype(np.float32)

    @cached_property
    def _totals(self) -> np.ndarray:
        return compute_sense_totals(self.counts, self.key_starts, self.senses_per_word)

    @cached_property
    def _priors(self) -> np.ndarray:
        priors = np.zeros((self.senses_per_word.size, MAX_SENSES), np.float32)
        priors[np.arange(MAX_SENSES) < self.senses_per_word[:, None]] = self.proportions
        return priors

    def extract_contexts(self, corpus: Corpus) -> Contexts:
        """Return the context of every occurrence in `corpus` of a word with several senses."""
        return extract_contexts(corpus, *self._get_extraction_arguments())

    def iter_context_ranges(self, corpus: Corpus) -> Iterator[tuple[range, Contexts]]:
        """Yield the same contexts by ranges of word ids, in far less memory."""
        return iter_context_ranges(corpus, *self._get_extraction_arguments())

    def _get_extraction_arguments(
        self,
    ) -> tuple[np.ndarray, int, tuple[np.ndarray, np.ndarray], bool]:
        max_occurrences = (self.senses_per_word > 1) * np.iinfo(np.int32).max
        return max_occurrences, self.window, (self.key_starts, self.keys), self.spans_sentences

    def compute_likelihoods(self, contexts: Contexts) -> np.ndarray:
        """Return p(context | sense), of shape (occurrences, 16), up to a constant for each row."""
        return compute_occurrence_likelihoods(contexts, self.counts, self._totals, DEFAULT_ETA)

    def predict_senses(self, contexts: Contexts) -> np.ndarray:
        """Return the most probable sense of each occurrence, uint8 of shape (occurrences,)."""
        posteriors = self.compute_likelihoods(contexts)
        posteriors *= self._priors.repeat(np.diff(contexts.word_starts), axis=0)
        return posteriors.argmax(axis=1).astype(np.uint8)

    def predict_types(self, corpus: Corpus, threads: int = 1) -> np.ndarray:
        """Disambiguate every token.

        Args:
            corpus: Documents in the vocabulary that the senses were induced from.
            threads: The number of threads.

        Returns:
            The most probable type id of each token, int32 of shape (tokens,).
        """
        types = self.type_starts.astype(np.int32)[corpus.words]

        def disambiguate_batch(task: tuple[Corpus, int]) -> None:
            batch, first_token = task
            contexts = self.extract_contexts(batch)
            types[first_token + contexts.tokens] += self.predict_senses(contexts)

        map_in_threads(disambiguate_batch, split_corpus(corpus), threads)
        return types

    def get_context_words(self, word_id: int, sense: int, max_count: int) -> list[int]:
        """Return the context words that best distinguish a sense from the word's other senses.

        Args:
            word_id: The ambiguous word.
            sense: The index of its sense, from 0.
            max_count: The maximum number of words to return.

        Returns:
            Word ids, in descending order of count times log probability ratio.
        """
        key_range = slice(self.key_starts[word_id], self.key_starts[word_id + 1])
        keys = self.keys[key_range]
        context_ids = keys // POSITION_COUNT
        is_candidate = is_window_key(keys, self.senses_per_word.size) & (context_ids != word_id)
        counts = self.counts[key_range][is_candidate]
        totals = self._totals[word_id, : self.senses_per_word[word_id]]
        sense_counts, other_counts = counts[:, sense], counts.sum(axis=1) - counts[:, sense]
        sense_rates = (sense_counts + DEFAULT_ETA) / (totals[sense] + 1)
        other_rates = (other_counts + DEFAULT_ETA) / (totals.sum() - totals[sense] + 1)
        scores = sense_counts * np.log(sense_rates / other_rates)
        top_indices = np.argsort(-scores, kind="stable")[:max_count]
        return context_ids[is_candidate][top_indices[scores[top_indices] > 0]].tolist()

    def to_arrays(self) -> dict[str, np.ndarray]:
        """Return the arrays of the stored format, which holds only the nonzero counts."""
        is_nonzero = self.counts > 0
        return {
            "window": np.array(self.window),
            "spans_sentences": np.array(self.spans_sentences),
            "vocabulary": np.array(self.vocabulary_digest),
            "senses_a_word": self.senses_per_word,
            "sizes": self.sizes,
            "keys_a_word": np.diff(self.key_starts),
            "keys": self.keys,
            "filled": np.packbits(is_nonzero, axis=1),
            "counts": self.counts[is_nonzero],
        }

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray]) -> Self:
        """Invert `to_arrays`. Raises `ValueError` if a kernel could index out of bounds."""
        for name in ("senses_a_word", "sizes", "keys_a_word", "keys", "counts"):
            array = arrays[name]
            if array.ndim != 1 or array.dtype.kind != "i" or (array < 0).any():
                raise ValueError(f"`{name}` must be a 1-D array of non-negative integers")
        senses_per_word, sizes = arrays["senses_a_word"], arrays["sizes"]
        keys_per_word, keys = arrays["keys_a_word"], arrays["keys"]
        if not ((senses_per_word >= 1) & (senses_per_word <= MAX_SENSES)).all():
            raise ValueError(f"`senses_a_word` must have values from 1 to {MAX_SENSES}")
        if senses_per_word.sum() != sizes.size:
            raise ValueError("`sizes` must have 1 value for each sense")
        if keys_per_word.size != senses_per_word.size or sum(keys_per_word.tolist()) != keys.size:
            raise ValueError("`keys_a_word` must partition `keys` by word")
        if keys.max(initial=0) >= count_possible_keys(senses_per_word.size):
            raise ValueError("`keys` has a value that is out of range")
        counts = np.zeros((keys.size, MAX_SENSES), np.int32)
        counts[np.unpackbits(arrays["filled"], axis=1).view(bool)] = arrays["counts"]
        return cls(
            window=validate_integer("window", arrays["window"].item(), 1, MAX_WINDOW),
            type_starts=compute_offsets(senses_per_word),
            sizes=sizes,
            key_starts=compute_offsets(keys_per_word),
            keys=keys.astype(np.int32),
            counts=counts,
            vocabulary_digest=str(arrays["vocabulary"]),
            spans_sentences=bool(arrays.get("spans_sentences", False)),
        )

    def save(self, path: StrPath) -> None:
        """Write the senses to `path` atomically."""
        write_archive(path, "senses", FORMAT_VERSION, {}, self.to_arrays())

    @classmethod
    def load(cls, path: StrPath) -> Self:
        """Read a file that `save` wrote. Raises `SiyaqError` if it is unreadable or invalid."""
        _, arrays = read_archive(path, "senses", FORMAT_VERSION)
        with reject_invalid_content(path, "senses file"):
            return cls.from_arrays(arrays)


def compute_vocabulary_digest(vocabulary: Vocabulary) -> str:
    """Return a hash of the languages and terms, in word id order."""
    text = "\n".join([*vocabulary.languages, *vocabulary.terms])
    return blake2b(text.encode(errors="surrogatepass"), digest_size=16).hexdigest()


def count_features(contexts: Contexts, feature_senses: np.ndarray) -> np.ndarray:
    """Return counts of shape (keys, MAX_SENSES), given a sense for each of `contexts.features`."""
    key_indices = contexts.compute_key_indices()
    return count_pairs(key_indices, feature_senses, contexts.keys.size, MAX_SENSES)


def _cluster_word_contexts(
    contexts: Contexts, word_ids: np.ndarray, seed: int, thread_count: int
) -> list[np.ndarray]:
    """Return the sense ids of each word's occurrences."""
    with create_progress_bar("Senses", word_ids.size, "words") as progress_bar:

        def cluster_word(word_id: int) -> np.ndarray:
            rng = np.random.default_rng([seed, word_id])
            senses = cluster_contexts(contexts.select_word(word_id), rng)
            progress_bar.update()
            return senses

        return map_in_threads(cluster_word, word_ids.tolist(), thread_count)


def _log_induction_summary(frequent_count: int, ambiguous_count: int, min_count: int) -> None:
    if ambiguous_count:
        logger.info("Of %d frequent words, %d have several senses", frequent_count, ambiguous_count)
    else:
        reason = "has contexts that differ" if frequent_count else f"occurs {min_count} times"
        logger.warning("No word %s, so each word keeps one sense", reason)
