"""The word data with which the page ranks a topic's words by relevance."""

from typing import Any

import numpy as np

from siyaq.evaluate.descriptions import get_sense_label
from siyaq.evaluate.topics import TOP_WORD_COUNT, group_words_by_language
from siyaq.lexicon.glosses import gloss_words
from siyaq.report.glosses import transliterate_text

# The slider's values of λ (Sievert and Shirley, 2014). At 1, words are ranked by their count in the
# topic. At 0, they are ranked by the fraction of their tokens that are in the topic.
RELEVANCE_LAMBDAS = np.linspace(0.2, 1, 5)
MIN_LANGUAGE_LIFT = 0.1  # a language's share of a topic, relative to its share of the corpus


class WordTable:
    """Selects the displayed words of a model's curated topics.

    With `allowed_words`, the mask of a private run, it has only those words and no sense label.
    """

    def __init__(self, model: Any, allowed_words: np.ndarray | None) -> None:
        self._model, self._allowed_words = model, allowed_words
        self.counts: np.ndarray = model.get_curated_word_topic()
        self._totals = self.counts.sum(axis=1, dtype=np.int64)
        self._words_by_language = group_words_by_language(model.vocabulary)
        self._corpus_mix = self._compute_language_mix(self._totals)

    def describe_topic(self, column: int, limit: int) -> dict[str, Any]:
        """Return the topic's token count in each language, and its words by language.

        A word is [form, gloss, count in the topic, count in all topics, sense], and is listed if it
        ranks in the top `limit` at any λ.
        """
        counts = np.ascontiguousarray(self.counts[:, column]).astype(float)
        mix = self._compute_language_mix(counts)
        selected_ids, context_ids = {}, []
        for code, word_ids in self._words_by_language.items():
            used = word_ids[counts[word_ids] > 0]
            if self._allowed_words is not None:
                used = used[self._allowed_words[used]]
            if mix[code] < MIN_LANGUAGE_LIFT * self._corpus_mix[code] or not len(used):
                continue
            used = used[np.argsort(-counts[used], kind="stable")]
            penalties = np.outer(1 - RELEVANCE_LAMBDAS, np.log(self._totals[used]))
            relevances = np.log(counts[used]) - penalties
            top = np.unique(np.argsort(-relevances, axis=1, kind="stable")[:, :limit])
            selected_ids[code] = used[top].tolist()
            context_ids += used[:TOP_WORD_COUNT].tolist()
        words = {
            code: [
                self._describe_word(word_id, gloss, column)
                for word_id, gloss in zip(
                    ids, gloss_words(self._model.vocabulary, ids, context_ids), strict=True
                )
            ]
            for code, ids in selected_ids.items()
        }
        tokens = {code: int(counts[self._words_by_language[code]].sum()) for code in words}
        return {"tokens": tokens, "words": words}

    def _compute_language_mix(self, counts: np.ndarray) -> dict[str, float]:
        total = max(counts.sum(), 1)
        return {code: counts[ids].sum() / total for code, ids in self._words_by_language.items()}

    def _describe_word(self, word_id: int, gloss: str, column: int) -> list[Any]:
        form, topic = self._model.vocabulary.forms[word_id], self._model.topic_set.topics[column]
        is_private = self._allowed_words is not None
        sense = "" if is_private else get_sense_label(self._model, word_id, topic.id)
        counts = int(self.counts[word_id, column]), int(self._totals[word_id])
        return [form, gloss or transliterate_text(form), *counts, sense]
