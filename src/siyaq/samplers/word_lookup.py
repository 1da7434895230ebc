"""The ids of words that the user names, such as seed words and must-links."""

from functools import cached_property

from siyaq.corpus import Corpus


class WordLookup:
    """Finds a word in every language of a corpus. The index is built on first use."""

    def __init__(self, corpus: Corpus) -> None:
        self._corpus = corpus

    def find_ids(self, word: str) -> dict[str, int]:
        """Return the id of `word`, as people write it, in each language that has it."""
        from siyaq.text.terms import compute_term

        is_pretokenized = self._corpus.preprocessing is None
        keys = [
            (code, word if is_pretokenized else compute_term(word, code))
            for code in self._languages
        ]
        return {key[0]: self._word_index[key] for key in keys if key in self._word_index}

    @cached_property
    def _languages(self) -> list[str]:
        return sorted(set(self._corpus.vocabulary.languages))

    @cached_property
    def _word_index(self) -> dict[tuple[str, str], int]:
        return self._corpus.vocabulary.build_word_index()
