"""Conversion of contexts given as token lists to a corpus, from which their features come."""

from collections.abc import Iterable, Sequence
from itertools import chain
from numbers import Integral

import numpy as np

from siyaq.corpus import UNDETERMINED, Corpus, Vocabulary
from siyaq.errors import SiyaqError
from siyaq.kernels.hdp.contexts import WordContexts
from siyaq.senses.contexts import DEFAULT_WINDOW, extract_contexts
from siyaq.utils.factorize import factorize
from siyaq.utils.ragged import compute_offsets

TARGET_ID = 0  # the word id of the target tokens, whatever their forms


def extract_features(contexts: Iterable[tuple[Sequence[str], int]]) -> WordContexts:
    """Return the features that occur in 2 or more of the (tokens, position) `contexts`."""
    validated = [_validate_context(context, i) for i, context in enumerate(contexts, start=1)]
    corpus = _build_corpus(validated)
    max_occurrences = (np.arange(len(corpus.vocabulary)) == TARGET_ID) * len(corpus)
    return extract_contexts(corpus, max_occurrences, DEFAULT_WINDOW).select_word(TARGET_ID)


def _build_corpus(contexts: list[tuple[list[str], int]]) -> Corpus:
    """Return a document for each context. The word ids do not depend on the contexts' order."""
    from siyaq.text.batches import remap_word_ids
    from siyaq.text.neighbours import select_with_neighbours
    from siyaq.text.terms import compute_term, is_stop_word

    tokens = list(chain.from_iterable(tokens for tokens, _ in contexts))
    forms = sorted(set(tokens))
    form_ids = {form: form_id for form_id, form in enumerate(forms, start=TARGET_ID + 1)}
    words = np.fromiter(map(form_ids.__getitem__, tokens), np.int32, len(tokens))
    starts = compute_offsets(len(tokens) for tokens, _ in contexts)
    words[starts[:-1] + np.array([position for _, position in contexts], np.int64)] = TARGET_ID
    is_content = [any(map(str.isalpha, form)) and not is_stop_word(form) for form in forms]
    terms, term_ids = factorize(map(compute_term, forms), np.int32)

    def create_vocabulary(entries: list[str]) -> Vocabulary:
        entries = ["", *entries]  # for `TARGET_ID`
        return Vocabulary(entries, [UNDETERMINED] * len(entries), entries)

    languages, opens_sentence = np.full(len(contexts), UNDETERMINED), np.zeros(words.size, bool)
    corpus = Corpus(words, starts, languages, create_vocabulary(forms), opens_sentence)
    corpus = select_with_neighbours(corpus, np.array([True, *is_content])[words])
    return remap_word_ids(corpus, np.append(TARGET_ID, term_ids + 1), create_vocabulary(terms))


def _validate_context(context: tuple[Sequence[str], int], ordinal: int) -> tuple[list[str], int]:
    try:
        sequence, position = context
        tokens = list(sequence)
    except TypeError, ValueError:
        raise SiyaqError(f"Context {ordinal} must be a pair of (tokens, position)") from None
    token_types = set(map(type, tokens))
    if isinstance(sequence, str) or not all(issubclass(cls, str) for cls in token_types):
        raise SiyaqError(f"Context {ordinal} must have a list of tokens of type str")
    if not isinstance(position, Integral) or not 0 <= int(position) < len(tokens):
        raise SiyaqError(
            f"Context {ordinal} has {len(tokens)} tokens, and none at position {position!r}"
        )
    return tokens, int(position)
