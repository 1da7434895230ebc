"""Preprocessing of new text with the settings of a model's training corpus."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import repeat
from typing import Any

import numpy as np

from siyaq.corpus import UNDETERMINED, Corpus, Vocabulary
from siyaq.text import statuses
from siyaq.text.batches import remap_word_ids
from siyaq.text.elongation import reduce_elongations
from siyaq.text.inputs import list_texts
from siyaq.text.languages import LanguageResolver
from siyaq.text.neighbours import select_with_neighbours
from siyaq.text.phrase_matcher import PhraseMatcher
from siyaq.text.phrases import merge_phrases
from siyaq.text.stopwords import StopWords
from siyaq.text.terms import compute_term
from siyaq.text.tokenized_batch import TokenizedBatch
from siyaq.utils.ragged import compute_offsets

_DEFAULT_RESOLVER = LanguageResolver()
_DEFAULT_STOP_WORDS = StopWords()  # shared, so that its cache persists between calls


def tokenize(text: str | None, language: str | None = None) -> list[str]:
    """Split a text into terms with the default settings, without pruning.

    Args:
        text: The text. None counts as an empty text.
        language: A language name or code. By default the language is identified.

    Returns:
        The normalised and stemmed terms in order, without stop words, numbers or punctuation.
    """
    batch = TokenizedBatch.from_texts([text], [language])
    corpus = batch.to_corpus(_DEFAULT_RESOLVER.resolve_languages(batch.language_labels))
    word_ids = corpus.words[_DEFAULT_STOP_WORDS.compute_keep_mask(batch, _DEFAULT_RESOLVER)]
    return [corpus.vocabulary.terms[word_id] for word_id in word_ids.tolist()]


def identify_language(text: str | None) -> str:
    """Return the ISO 639 code of the language of `text`.

    A text that is too short to classify gets `en`, `ar` or `zh` by its script. A text without
    words gets `und`.
    """
    labels = TokenizedBatch.from_texts([text]).language_labels
    return str(_DEFAULT_RESOLVER.resolve_languages(labels)[0])


class Preprocessor:
    """Encodes new texts with a corpus's vocabulary. No text's result depends on its batch.

    Args:
        preprocessing: `Corpus.preprocessing`, which is None after `Corpus.from_tokens`.
        vocabulary: `Corpus.vocabulary`.
    """

    def __init__(self, preprocessing: dict[str, Any] | None, vocabulary: Vocabulary) -> None:
        self._has_user_tokens = preprocessing is None
        settings = preprocessing or {}
        self._tokenized = settings.get("tokenized", False)
        self._resolver = LanguageResolver.from_json(settings.get("languages", {}))
        self._stopwords = StopWords.from_json(settings.get("stopwords", {}))
        self._phrase_matcher = PhraseMatcher(
            (code, tuple(terms)) for code, *terms in settings.get("phrases", [])
        )
        self._vocabulary, self._word_index = vocabulary, vocabulary.build_word_index()
        self._known_languages = sorted(set(vocabulary.languages))
        if not self._has_user_tokens:
            self._stopwords.exempt_vocabulary(vocabulary)
            self._index_elongated_words()

    def _index_elongated_words(self) -> None:
        """Let a stored word such as `goooal` match its reduced term, if no other word has that."""
        forms, languages = self._vocabulary.forms, self._vocabulary.languages
        for word_id, (form, reduced) in enumerate(
            zip(forms, reduce_elongations(forms), strict=True)
        ):
            if reduced != form:
                language = languages[word_id]
                self._word_index.setdefault((language, compute_term(form, language)), word_id)

    def encode(
        self, texts: Iterable[str | None], languages: Iterable[str | None] | None = None
    ) -> tuple[Corpus, list[str]]:
        """Convert texts to word ids.

        Args:
            texts: The texts. None counts as an empty text.
            languages: A language name or code for each text. Missing ones are identified.

        Returns:
            A corpus with 1 document for each text, and each text's status. Only documents with
            the status `ok` have tokens.
        """
        texts = list_texts(texts)
        batch = TokenizedBatch.from_texts(texts, languages, self._tokenized)
        if self._has_user_tokens:
            return self._encode_user_tokens(texts, self._stem_batch(batch), batch.statuses)
        return self.encode_batch(batch)

    def encode_batch(self, batch: TokenizedBatch) -> tuple[Corpus, list[str]]:
        """Return the result of `encode` for texts that are already tokenised."""
        stemmed = self._stem_batch(batch)
        words = zip(stemmed.vocabulary.languages, stemmed.vocabulary.terms, strict=True)
        word_ids = np.array(list(map(self._word_index.get, words, repeat(-1))), np.int32)
        corpus = remap_word_ids(stemmed, word_ids, self._vocabulary)
        status = batch.statuses.astype(object)
        for reason, condition in {
            statuses.UNKNOWN_LANGUAGE: ~np.isin(stemmed.languages, self._known_languages),
            statuses.STOP_WORDS: stemmed.lengths == 0,
            statuses.UNKNOWN_WORDS: corpus.lengths == 0,
        }.items():
            status[condition & (status == statuses.OK)] = reason
        return corpus, status.tolist()

    def _stem_batch(self, batch: TokenizedBatch) -> Corpus:
        codes = self._resolver.resolve_languages(batch.language_labels)
        keep_mask = self._stopwords.compute_keep_mask(batch, self._resolver)
        keep_mask &= np.repeat(batch.statuses == statuses.OK, np.diff(batch.offsets))
        return select_with_neighbours(
            *merge_phrases(batch.to_corpus(codes), keep_mask, self._phrase_matcher)
        )

    def _encode_user_tokens(
        self, texts: Sequence[str], stemmed: Corpus, initial_statuses: np.ndarray
    ) -> tuple[Corpus, list[str]]:
        """Try both `str.split` and `tokenize`, and use the one that gives more known words."""
        documents, codes, final_statuses = [], [], []
        for text, word_ids, code, status in zip(
            texts,
            stemmed.split_by_document(stemmed.words),
            stemmed.languages.tolist(),
            initial_statuses.tolist(),
            strict=True,
        ):
            if code not in self._known_languages:
                is_monolingual = len(self._known_languages) == 1
                code = self._known_languages[0] if is_monolingual else UNDETERMINED
            raw_tokens = text.split()
            terms = [stemmed.vocabulary.terms[word_id] for word_id in word_ids.tolist()]
            encodings = self._get_known_ids(code, raw_tokens), self._get_known_ids(code, terms)
            documents.append(max(encodings, key=len))
            codes.append(code)
            failure_status = statuses.UNKNOWN_WORDS if status == statuses.OK else status
            final_statuses.append(statuses.OK if documents[-1] else failure_status)
        corpus = replace(
            stemmed,
            words=np.array([word_id for document in documents for word_id in document], np.int32),
            starts=compute_offsets([len(document) for document in documents]),
            languages=np.array(codes, str),
            vocabulary=self._vocabulary,
            opens_sentence=None,
            neighbours=None,
        )
        return corpus, final_statuses

    def _get_known_ids(self, language: str, terms: list[str]) -> list[int]:
        word_index = self._word_index
        return [word_index[language, term] for term in terms if (language, term) in word_index]
