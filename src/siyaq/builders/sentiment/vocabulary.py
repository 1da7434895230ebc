"""The words that the default models have weights for, with their multilingual embeddings."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import wordfreq

from siyaq.annotation.batch import Batch
from siyaq.annotation.sentiment.word_properties import fold_forms
from siyaq.builders.static_embeddings import embed_forms
from siyaq.io.archive import read_archive, write_archive
from siyaq.io.files import StrPath
from siyaq.lexicon import embeddings
from siyaq.lexicon.sentiment import detect_lexicon_language
from siyaq.text.terms import compute_term
from siyaq.text.words import to_written_form

COMMON_WORD_COUNTS = {"en": 40_000, "ar": 90_000, "zh": 40_000}
MIN_CORPUS_COUNT = 3  # for a word that is not among the common ones
TERM_EMBEDDING_SCALE = 0.6 / embeddings.SCALE  # relative to the encoder's unit vectors
KIND, VERSION = "sentiment-vocabulary", 1


@dataclass(frozen=True, eq=False)
class WordVectors:
    """Folded words and their embeddings, in 1 space for all languages.

    Attributes:
        words: The folded words.
        ranks: Each word's frequency rank as a fraction of its language's `COMMON_WORD_COUNTS`. It
            is 1 for another word that occurs `MIN_CORPUS_COUNT` times in the corpus, or else 2.
        vectors: float16 of shape (words, dimensions).
    """

    words: list[str]
    ranks: np.ndarray
    vectors: np.ndarray

    @classmethod
    def from_texts(cls, texts: list[str]) -> Self:
        """Embed each language's common words and the words of `texts`."""
        rank_by_form = {
            form: index / count
            for language, count in COMMON_WORD_COUNTS.items()
            for index, form in enumerate(wordfreq.top_n_list(language, count))
            if detect_lexicon_language(form) == language
        }
        batch = Batch(texts)
        counts = Counter(batch.vocabulary.decode_forms(batch.form_ids))
        for form, count in counts.most_common():
            rank_by_form.setdefault(form, 1 if count >= MIN_CORPUS_COUNT else 2)
        # Folding merges spellings. The encoder knows the most frequent one best.
        form_by_word: dict[str, str] = {}
        for form, word in zip(rank_by_form, fold_forms(list(rank_by_form)), strict=True):
            form_by_word.setdefault(word, form)
        forms = [to_written_form(form).lower() for form in form_by_word.values()]
        languages = list(map(detect_lexicon_language, forms))
        terms = list(map(compute_term, forms, languages, strict=True))
        term_vectors = embeddings.look_up_terms(terms, languages).vectors.astype(np.float32)
        vectors = np.hstack([embed_forms(forms), term_vectors * TERM_EMBEDDING_SCALE])
        ranks = np.array([rank_by_form[form] for form in form_by_word.values()])
        return cls(list(form_by_word), ranks, vectors.astype(np.float16))

    @cached_property
    def _row_by_word(self) -> dict[str, int]:
        return {word: row for row, word in enumerate(self.words)}

    def find_rows(self, words: list[str]) -> np.ndarray:
        """Return the row of each folded word, or -1 if it is unknown."""
        return np.array([self._row_by_word.get(word, -1) for word in words], np.intp)

    def save(self, path: StrPath) -> None:
        """Write an archive at `path`."""
        arrays = {"ranks": self.ranks, "vectors": self.vectors}
        write_archive(path, KIND, VERSION, {"words": self.words}, arrays)

    @classmethod
    def load(cls, path: StrPath) -> Self:
        """Read an archive that `save` wrote."""
        header, arrays = read_archive(path, KIND, VERSION)
        return cls(header["words"], arrays["ranks"], arrays["vectors"])
