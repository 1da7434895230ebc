"""A batch of texts as form ids. Creating one is the only step that reads every character."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import compress
from typing import Self

import numpy as np

from siyaq.corpus import UNDETERMINED, Corpus, Vocabulary
from siyaq.errors import SiyaqError
from siyaq.io.archive import read_archive, write_archive
from siyaq.io.files import StrPath
from siyaq.text import statuses
from siyaq.text.chunks import factorize_forms
from siyaq.text.identification import LanguageIdentifier
from siyaq.text.inputs import list_texts, list_values
from siyaq.text.language_codes import parse_language_code
from siyaq.text.markup import has_placeholder
from siyaq.text.terms import compute_terms
from siyaq.utils.ragged import compute_offsets

FORMAT_VERSION = 1


@dataclass(frozen=True, eq=False)
class TokenizedBatch:
    """Unstemmed tokens. Text `d` is `form_ids[offsets[d]:offsets[d + 1]]`.

    Attributes:
        forms: The distinct written forms. Form 0 is `SENTENCE_BREAK`, which ends every text.
        form_ids: Indices into `forms`, int32 of shape (tokens,).
        offsets: Token offsets, int64 of shape (texts + 1,).
        language_labels: A language code, or a script code if ambiguous, of shape (texts,).
        statuses: Values from `siyaq.text.statuses`, of shape (texts,).
    """

    forms: list[str]
    form_ids: np.ndarray
    offsets: np.ndarray
    language_labels: np.ndarray
    statuses: np.ndarray

    @classmethod
    def from_texts(
        cls,
        texts: Iterable[str | None],
        languages: Iterable[str | None] | None = None,
        tokenized: bool = False,
    ) -> Self:
        """Tokenise `texts`, and identify the language of those that have none in `languages`."""
        texts = list_texts(texts)
        languages = None if languages is None else list_values(languages, "languages")
        if languages is not None and len(languages) != len(texts):
            raise SiyaqError(f"`texts` has {len(texts)} items but `languages` has {len(languages)}")
        forms, form_ids, offsets = factorize_forms(texts, tokenized)

        identifier = LanguageIdentifier(forms, form_ids, offsets)
        language_labels = np.full(len(texts), UNDETERMINED, "U4")
        if languages is not None:
            codes = (isinstance(name, str) and parse_language_code(name) for name in languages)
            language_labels[:] = [code or UNDETERMINED for code in codes]
        has_words = identifier.word_counts > 0
        unlabelled = np.flatnonzero((language_labels == UNDETERMINED) & has_words)
        language_labels[unlabelled] = list(identifier.identify_languages(unlabelled))

        is_numeric = np.array([form[0].isdigit() for form in forms])
        has_numbers = np.logical_or.reduceat(is_numeric[form_ids], offsets[:-1])
        is_reversed = identifier.detect_reversed_arabic()
        is_deleted = ~has_words
        is_deleted[~has_words] = list(map(has_placeholder, compress(texts, ~has_words)))
        conditions = {
            statuses.EMPTY: np.array([not text or text.isspace() for text in texts], bool),
            statuses.DELETED: is_deleted,
            statuses.NO_WORDS: ~has_words & ((language_labels == UNDETERMINED) | ~has_numbers),
            statuses.REVERSED_ARABIC: is_reversed & (language_labels == "ar"),
            statuses.OK: np.ones(len(texts), bool),
        }
        # The first condition that is true determines the status.
        status = np.array(list(conditions))[np.array(list(conditions.values())).argmax(axis=0)]
        return cls(forms, form_ids, offsets, language_labels, status)

    def __len__(self) -> int:
        return self.offsets.size - 1

    def select_texts(self, mask: np.ndarray) -> TokenizedBatch:
        """Return the texts where `mask` is true, with the same `forms`."""
        lengths = np.diff(self.offsets)
        form_ids, offsets = self.form_ids[mask.repeat(lengths)], compute_offsets(lengths[mask])
        labels, status = self.language_labels[mask], self.statuses[mask]
        return TokenizedBatch(self.forms, form_ids, offsets, labels, status)

    def to_corpus(self, languages: np.ndarray, stem: bool = True) -> Corpus:
        """Return all tokens, with 1 word for each (language, form), so that terms may repeat."""
        codes, language_ids = np.unique(languages, return_inverse=True)
        keys = np.repeat(language_ids * len(self.forms), np.diff(self.offsets)) + self.form_ids
        is_used = np.zeros(codes.size * len(self.forms), bool)
        is_used[keys] = True
        vocabulary = Vocabulary([], [], [])
        for code, form_mask in zip(
            codes.tolist(), is_used.reshape(-1, len(self.forms)), strict=True
        ):
            forms = list(compress(self.forms, form_mask.tolist()))
            vocabulary.forms.extend(forms)
            vocabulary.languages.extend([code] * len(forms))
            vocabulary.terms.extend(compute_terms(forms, code) if stem else forms)
        word_ids = (np.cumsum(is_used, dtype=np.int32) - 1)[keys]
        opens_sentence = np.ones(word_ids.size, bool)
        opens_sentence[1:] = self.form_ids[:-1] == 0
        return Corpus(word_ids, self.offsets, languages, vocabulary, opens_sentence)

    def save(self, path: StrPath) -> None:
        status_names, status_ids = np.unique(self.statuses, return_inverse=True)
        header = {"forms": self.forms, "statuses": status_names.tolist()}
        arrays = {"ids": self.form_ids, "starts": self.offsets, "labels": self.language_labels}
        arrays["statuses"] = status_ids.astype(np.uint8)
        write_archive(path, "tokens", FORMAT_VERSION, header, arrays)

    @classmethod
    def load(cls, path: StrPath) -> Self:
        header, arrays = read_archive(path, "tokens", FORMAT_VERSION)
        status = np.array(header["statuses"], str)[arrays["statuses"]]
        return cls(header["forms"], arrays["ids"], arrays["starts"], arrays["labels"], status)
