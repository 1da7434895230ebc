"""Detection of collocations, and merging of phrases into single tokens."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from siyaq.corpus import Corpus, Vocabulary
from siyaq.text.batches import WordIndex, hash_documents, select_tokens
from siyaq.text.characters import HAN, detect_script
from siyaq.text.phrase_matcher import Phrase, PhraseMatcher

# Thresholds for a bigram: its number of distinct posts, and its normalised pointwise mutual
# information (1: the words only occur together; 0: they are independent).
MIN_PHRASE_POSTS = 5
MIN_NPMI = 0.6


def merge_phrases(
    corpus: Corpus, keep_mask: np.ndarray, matcher: PhraseMatcher
) -> tuple[Corpus, np.ndarray]:
    """Merge each phrase into 1 token, and return the new corpus and keep mask.

    A phrase is kept if any of its words is, so it may contain a stop word: Bank of England.
    """
    matches = list(matcher.find_matches(corpus))
    if not matches:
        return corpus, keep_mask
    words, keep_mask = corpus.words.copy(), keep_mask.copy()
    is_retained = np.ones(keep_mask.size, bool)
    phrase_ids: dict[tuple[int, ...], int] = {}
    for start, length in matches:
        word_ids = tuple(words[start : start + length].tolist())
        words[start] = phrase_ids.setdefault(word_ids, len(corpus.vocabulary) + len(phrase_ids))
        keep_mask[start] = keep_mask[start] or keep_mask[start : start + length].any()
        is_retained[start + 1 : start + length] = False
    corpus = replace(corpus, words=words, vocabulary=_append_phrases(corpus.vocabulary, phrase_ids))
    return select_tokens(corpus, is_retained), keep_mask[is_retained]


def find_phrases(batches: Iterable[tuple[Corpus, np.ndarray]]) -> set[tuple[str, Phrase]]:
    """Return the bigrams of kept tokens that pass both thresholds. Duplicate posts count once."""
    word_index = WordIndex()
    seen_hashes: set[int] = set()
    word_counts = np.zeros(0, np.int64)
    batch_counts = []
    for corpus, keep_mask in batches:
        terms = zip(corpus.vocabulary.languages, corpus.vocabulary.terms, strict=True)
        word_ids = word_index.assign_ids(terms)[corpus.words].astype(np.int64)
        is_new = np.zeros(len(corpus), bool)
        for document, document_hash in enumerate(hash_documents(corpus, word_ids).tolist()):
            is_new[document] = document_hash not in seen_hashes
            seen_hashes.add(document_hash)
        keep_mask = keep_mask & np.repeat(is_new, corpus.lengths)
        word_counts = np.pad(word_counts, (0, len(word_index) - word_counts.size))
        word_counts += np.bincount(word_ids[keep_mask], minlength=word_counts.size)
        positions = np.flatnonzero(keep_mask[:-1] & keep_mask[1:] & (word_ids[:-1] != word_ids[1:]))
        pairs, pair_ids, pair_counts = np.unique(
            word_ids[positions] << 32 | word_ids[positions + 1],
            return_inverse=True,
            return_counts=True,
        )
        documents = np.searchsorted(corpus.starts, positions, "right")
        post_counts = np.bincount(np.unique(pair_ids << 32 | documents) >> 32, minlength=pairs.size)
        batch_counts.append((pairs, pair_counts.astype(np.int32), post_counts.astype(np.int32)))

    pairs, pair_counts, post_counts = map(np.concatenate, zip(*batch_counts, strict=True))
    pairs, pair_ids = np.unique(pairs, return_inverse=True)
    is_frequent = np.bincount(pair_ids, post_counts) >= MIN_PHRASE_POSTS
    joint_counts = np.bincount(pair_ids, pair_counts)[is_frequent]
    first_ids, second_ids = np.divmod(pairs[is_frequent], 1 << 32)
    _, language_ids = np.unique([code for code, _ in word_index], return_inverse=True)
    token_counts = np.bincount(language_ids, word_counts)[language_ids[first_ids]]
    pmi = np.log(joint_counts * token_counts / word_counts[first_ids] / word_counts[second_ids])
    npmi = pmi / np.log(token_counts / joint_counts)
    keys, is_phrase = list(word_index), npmi >= MIN_NPMI
    return {
        (keys[left][0], (*keys[left][1].split(" "), *keys[right][1].split(" ")))
        for left, right in zip(first_ids[is_phrase], second_ids[is_phrase], strict=True)
    }


def _append_phrases(vocabulary: Vocabulary, phrases: Iterable[tuple[int, ...]]) -> Vocabulary:
    """Return a copy of `vocabulary` with a new word for each sequence of word ids."""
    extended = Vocabulary([*vocabulary.terms], [*vocabulary.languages], [*vocabulary.forms])
    for word_ids in phrases:
        extended.terms.append(" ".join(vocabulary.terms[word_id] for word_id in word_ids))
        extended.languages.append(vocabulary.languages[word_ids[0]])
        extended.forms.append(_join_forms([vocabulary.forms[word_id] for word_id in word_ids]))
    return extended


def _join_forms(forms: list[str]) -> str:
    return ("" if all(detect_script(form) == HAN for form in forms) else " ").join(forms)
