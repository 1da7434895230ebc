"""A vocabulary that grows batch by batch, with the frequency of each written form."""

from dataclasses import replace
from itertools import compress

import numpy as np

from siyaq.corpus import Corpus
from siyaq.text.batches import WordIndex


class FormCounter:
    """Counts forms. `word_index` has a provisional id for each (language, term) added so far."""

    def __init__(self) -> None:
        self.word_index = WordIndex()
        self._form_index = WordIndex()  # keyed by (language, term, form)
        # Both are indexed by the ids of `_form_index`.
        self._word_ids, self._counts = np.zeros(0, np.int32), np.zeros(0, np.int64)

    def add_batch(self, batch: Corpus) -> Corpus:
        """Count the forms in `batch`, and return it with the word ids of `word_index`."""
        vocabulary = batch.vocabulary
        counts = np.bincount(batch.words, minlength=len(vocabulary))
        all_keys = zip(vocabulary.languages, vocabulary.terms, vocabulary.forms, strict=True)
        keys = list(compress(all_keys, counts.tolist()))
        form_ids = self._form_index.assign_ids(keys)

        distinct_ids, first_indices = np.unique(form_ids, return_index=True)
        new_indices = first_indices[distinct_ids >= self._word_ids.size].tolist()
        new_word_ids = self.word_index.assign_ids(keys[index][:2] for index in new_indices)
        self._word_ids = np.append(self._word_ids, new_word_ids)
        self._counts = np.pad(self._counts, (0, len(new_indices)))
        np.add.at(self._counts, form_ids, counts[counts > 0])

        word_ids = np.zeros(len(vocabulary), np.int32)
        word_ids[counts > 0] = self._word_ids[form_ids]
        return replace(batch, words=word_ids[batch.words])

    def get_most_frequent_forms(self) -> list[str]:
        """Return each word's most frequent form. Lower case wins a tie."""
        max_counts = np.zeros(len(self.word_index), np.int64)
        np.maximum.at(max_counts, self._word_ids, self._counts)
        is_maximum = self._counts == max_counts[self._word_ids]
        forms = [""] * len(self.word_index)
        keys = compress(self._form_index, is_maximum.tolist())
        for word_id, (_, _, form) in zip(self._word_ids[is_maximum].tolist(), keys, strict=True):
            forms[word_id] = max(forms[word_id], form)
        return forms
