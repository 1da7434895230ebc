"""Documents as arrays of word ids: the input of every model."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from enum import IntEnum
from hashlib import blake2b
from itertools import pairwise
from typing import Any, Self

import numpy as np

from siyaq.errors import SiyaqError
from siyaq.io.archive import (
    read_archive,
    reject_invalid_content,
    validate_json_shape,
    validate_ragged_array,
    write_archive,
)
from siyaq.io.files import StrPath
from siyaq.utils.ragged import compute_offsets, gather_segments

FORMAT_VERSION = 1
UNDETERMINED = "und"
NEIGHBOUR_OFFSETS = (-3, -2, -1, 1, 2, 3)  # in tokens of the text, before any is removed


class TokenClass(IntEnum):
    """The low 2 bits of a code in `Corpus.neighbours`. A content word sets both."""

    PUNCTUATION, NUMBER, STOP_WORD, CONTENT_WORD = range(4)


@dataclass(frozen=True)
class Vocabulary:
    """The words of a corpus, sorted by language and term. A word's id is its index.

    A word is a term in the documents of one language, so a Latin name in Arabic posts is an
    Arabic word, which a link joins to the English word of the same spelling.

    Attributes:
        terms: Each word's normalised and stemmed term.
        languages: Each word's ISO 639 code.
        forms: Each word's most frequent spelling, for display.
    """

    terms: list[str]
    languages: list[str]
    forms: list[str]

    @classmethod
    def from_json(cls, columns: Any) -> Self:
        """Invert `to_json`. Raises `ValueError` if `columns` is malformed."""
        shape = {"terms": [str], "languages": [str], "forms": [str]}
        validate_json_shape(columns, shape, "vocabulary")
        if len(set(map(len, columns.values()))) > 1:
            raise ValueError("the vocabulary's columns differ in length")
        return cls(columns["terms"], columns["languages"], columns["forms"])

    def to_json(self) -> dict[str, list[str]]:
        """Return the columns as they are stored in an archive's header."""
        return {"terms": self.terms, "languages": self.languages, "forms": self.forms}

    def __len__(self) -> int:
        return len(self.terms)

    def build_word_index(self) -> dict[tuple[str, str], int]:
        """Return a mapping from (language, term) to word id."""
        words = zip(self.languages, self.terms, strict=True)
        return {word: word_id for word_id, word in enumerate(words)}

    def find_word_ids(self, other: Vocabulary) -> np.ndarray:
        """Return the id that each of `other`'s words has here, or -1."""
        words, word_index = zip(other.languages, other.terms, strict=True), self.build_word_index()
        return np.array([word_index.get(word, -1) for word in words], np.int32)

    def merge(self, other: Vocabulary) -> Vocabulary:
        """Return the words of both vocabularies. A word of both keeps the form that it has here."""
        forms: dict[tuple[str, str], str] = {}
        for source in (other, self):
            words = zip(source.languages, source.terms, strict=True)
            forms.update(zip(words, source.forms, strict=True))
        merged = sorted(forms)
        languages, terms = [code for code, _ in merged], [term for _, term in merged]
        return Vocabulary(terms, languages, [forms[word] for word in merged])


@dataclass(frozen=True, eq=False)
class Corpus:
    """Tokenised documents. Document `d` is `words[starts[d]:starts[d + 1]]`.

    Create one with `siyaq.text.preprocess` or `Corpus.from_tokens`.

    Attributes:
        words: Word ids, int32 of shape (tokens,).
        starts: Token offsets of the documents, int64 of shape (documents + 1,).
        languages: ISO 639 codes, of shape (documents,).
        vocabulary: The words that the ids refer to.
        opens_sentence: Whether a token starts a sentence, bool of shape (tokens,). If None, each
            document is one sentence.
        preprocessing: The settings that turned text into these words, which inference applies to
            new text. None for tokens supplied by the user.
        neighbours: Codes of the text's tokens at `NEIGHBOUR_OFFSETS` from each token, including
            stop words and punctuation, uint16 of shape (tokens, 6), or None. A code is a 14-bit
            hash of the lower-case form and a `TokenClass`. Sense induction reads them.
    """

    words: np.ndarray
    starts: np.ndarray
    languages: np.ndarray
    vocabulary: Vocabulary
    opens_sentence: np.ndarray | None = None
    preprocessing: dict[str, Any] | None = None
    neighbours: np.ndarray | None = None

    @classmethod
    def from_tokens(
        cls, docs: Iterable[Sequence[str]], languages: Sequence[str] | None = None
    ) -> Self:
        """Create a corpus of exactly these tokens, with no pruning or reordering.

        Args:
            docs: A list of tokens for each document.
            languages: An ISO 639 code for each document. The default is `und`, undetermined.
        """
        docs = list(docs)
        if any(isinstance(doc, str) for doc in docs):
            raise SiyaqError("Each document must be a list of tokens: see siyaq.tokenize")
        codes = [UNDETERMINED] * len(docs) if languages is None else list(languages)
        if len(codes) != len(docs):
            raise SiyaqError(f"There are {len(docs)} documents but {len(codes)} languages")
        terms_by_language: dict[str, set[str]] = {code: set() for code in codes}
        for doc, code in zip(docs, codes, strict=True):
            terms_by_language[code].update(doc)
        terms: list[str] = []
        term_languages: list[str] = []
        word_ids = {}
        for code in sorted(terms_by_language):
            sorted_terms = sorted(terms_by_language[code])
            word_ids[code] = {term: i for i, term in enumerate(sorted_terms, start=len(terms))}
            terms += sorted_terms
            term_languages += [code] * len(sorted_terms)
        starts = compute_offsets(map(len, docs))
        pairs = zip(docs, codes, strict=True)
        token_ids = (word_id for doc, code in pairs for word_id in map(word_ids[code].get, doc))
        words = np.fromiter(token_ids, np.int32, starts[-1])
        return cls(words, starts, np.array(codes, str), Vocabulary(terms, term_languages, terms))

    def __len__(self) -> int:
        return self.starts.size - 1

    @property
    def lengths(self) -> np.ndarray:
        """Token counts, of shape (documents,)."""
        return np.diff(self.starts)

    def split_by_document(self, token_values: np.ndarray) -> list[np.ndarray]:
        """Split an array of shape (tokens,) into one view for each document."""
        return [token_values[start:end] for start, end in pairwise(self.starts.tolist())]

    def get_content_order(self) -> np.ndarray:
        """Return a pseudorandom permutation of the documents that depends only on their words."""
        return np.argsort(self.compute_digests(), kind="stable")

    def compute_digests(self) -> np.ndarray:
        """Return a 16-byte hash of each document's word ids."""
        words, bounds = self.words.data, pairwise(self.starts.data)
        digests = (blake2b(words[start:end], digest_size=16).digest() for start, end in bounds)
        return np.fromiter(digests, "S16", len(self))

    def gather_tokens(self, token_values: np.ndarray, documents: np.ndarray) -> np.ndarray:
        """Return the entries of `token_values`, of shape (tokens,), for these document indices."""
        return gather_segments(token_values, self.starts, documents)

    def take(self, documents: np.ndarray) -> Self:
        """Return a corpus of these document indices, in this order, with the same vocabulary."""
        if np.array_equal(documents, np.arange(len(self))):
            return self
        flags, codes = self.opens_sentence, self.neighbours
        return replace(
            self,
            words=self.gather_tokens(self.words, documents),
            starts=compute_offsets(self.lengths[documents]),
            languages=self.languages[documents],
            opens_sentence=None if flags is None else self.gather_tokens(flags, documents),
            neighbours=None if codes is None else self.gather_tokens(codes, documents),
        )

    def save(self, path: StrPath) -> None:
        """Write the corpus as a `siyaq-corpus` archive."""
        header = {"vocabulary": self.vocabulary.to_json(), "preprocessing": self.preprocessing}
        arrays = {"words": self.words, "starts": self.starts, "languages": self.languages}
        if self.opens_sentence is not None:
            arrays["opens_sentence"] = self.opens_sentence
        if self.neighbours is not None:
            arrays["neighbours"] = self.neighbours
        write_archive(path, "corpus", FORMAT_VERSION, header, arrays)

    @classmethod
    def load(cls, path: StrPath) -> Self:
        """Read a corpus written by `save`. Raises `SiyaqError` if the file is invalid."""
        header, arrays = read_archive(path, "corpus", FORMAT_VERSION)
        with reject_invalid_content(path, "corpus"):
            corpus = cls(
                words=arrays["words"],
                starts=arrays["starts"],
                languages=arrays["languages"],
                vocabulary=Vocabulary.from_json(header["vocabulary"]),
                opens_sentence=arrays.get("opens_sentence"),
                preprocessing=header["preprocessing"],
                neighbours=arrays.get("neighbours"),
            )
            validate_ragged_array(corpus.starts, corpus.words, len(corpus.vocabulary))
            if corpus.languages.shape != (len(corpus),) or corpus.languages.dtype.kind != "U":
                raise ValueError("`languages` must have one code for each document")
            flags = corpus.opens_sentence
            if flags is not None and (flags.shape, flags.dtype) != (corpus.words.shape, bool):
                raise ValueError("`opens_sentence` must have one boolean for each token")
            codes, shape = corpus.neighbours, (corpus.words.size, len(NEIGHBOUR_OFFSETS))
            if codes is not None and (codes.shape, codes.dtype) != (shape, np.uint16):
                raise ValueError(f"`neighbours` must be uint16 of shape {shape}")
        return corpus
