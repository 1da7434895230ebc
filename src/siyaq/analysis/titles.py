"""Topic titles: the most distinctive words and phrases of a topic's main language, in English."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from itertools import permutations
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from siyaq.clustering.features import compute_specificity
from siyaq.corpus import Corpus
from siyaq.evaluate.topics import group_words_by_language
from siyaq.lexicon.embeddings import look_up_terms
from siyaq.lexicon.glosses import gloss_words
from siyaq.text.word_matching import match_texts

if TYPE_CHECKING:
    from siyaq.models.base import BaseTopicModel

TITLE_ITEM_COUNT, WORD_COUNT = 3, 10
SEPARATOR = " · "
# Words above this frequency in general text, such as "want" and 人, say little about any subject.
FILLER_FREQUENCY, FILLER_WEIGHT = 3e-4, 0.25
# 2 words are a phrase if they are adjacent in this fraction of the rarer one's uses in the topic,
# and their counts there are within this ratio.
MIN_PHRASE_RATE, MAX_PHRASE_RATIO, MIN_PHRASE_COUNT = 0.6, 3.0, 3
# Longer phrases would not read as English when glossed word by word.
MAX_PHRASE_LENGTHS, DEFAULT_MAX_PHRASE_LENGTH = {"ar": 2, "zh": 1}, 3
MAX_PHRASE_TOKENS = 3_000_000  # of the corpus, in which phrases are counted
EXAMPLES_PER_PHRASE = 9

type TextReader = Callable[[np.ndarray], Sequence[str]]  # from document indices to their texts


class TopicTitle(NamedTuple):
    title: str
    words: list[str]  # in the main language, each followed by its gloss in parentheses


def build_titles(
    model: BaseTopicModel,
    corpus: Corpus | None = None,
    read_texts: TextReader | None = None,
    allowed_words: np.ndarray | None = None,
) -> list[TopicTitle]:
    """Return a title and the top words of each curated topic, without the hidden words.

    Args:
        model: A fitted model.
        corpus: Its training corpus, in which phrases are found. Without it, titles have none.
        read_texts: Gives phrases their written form, with the stop words inside them.
        allowed_words: A mask of the words that may be shown. By default, all.
    """
    topic_set = model.topic_set
    word_topic = topic_set.sum_members(model.word_topic)
    rankings = _rank_words(model, word_topic, allowed_words)
    topic_glosses = [_gloss_main_words(model, ranking) for ranking in rankings]
    top_words = list(map(list, topic_glosses))
    bigrams = _BigramIndex(corpus, top_words)
    items = [
        _select_items(words, word_topic[:, topic], bigrams, _get_max_length(model, words))
        for topic, words in enumerate(top_words)
    ]
    forms = model.vocabulary.forms
    phrases = {item for topic_items in items for item in topic_items if len(item) > 1}
    written = _find_written_forms(sorted(phrases), forms, bigrams, read_texts)
    titles = []
    for topic, (glosses, words) in enumerate(zip(topic_glosses, top_words, strict=True)):
        language = model.vocabulary.languages[words[0]] if words else ""
        labels: dict[str, str] = {}
        for item in items[topic]:
            label = written.get(item) or _join_glosses(
                [glosses[w] or forms[w] for w in item], language
            )
            if not any(label.casefold() in other.split() for other in labels):
                labels.setdefault(label.casefold(), label)
        # A gloss that is pieced together from a word's parts reads badly.
        ordered = sorted(labels.values(), key=lambda label: " + " in label)
        title = SEPARATOR.join(ordered[:TITLE_ITEM_COUNT]) or f"Topic {topic_set.ids[topic]}"
        listed = [
            f"{forms[w]} ({glosses[w]})" if glosses[w] else forms[w] for w in words[:WORD_COUNT]
        ]
        titles.append(TopicTitle(title, listed))
    return titles


def _gloss_main_words(model: BaseTopicModel, ranking: list[list[int]]) -> dict[int, str]:
    """Return the top words of the main language with their glosses, unless a gloss is hidden."""
    words = ranking[0] if ranking else []
    context = [word for language_words in ranking for word in language_words]
    glosses = gloss_words(model.vocabulary, words, context)
    is_hidden = match_texts(glosses, model.topic_set.curation.hide_words)
    return {w: gloss for w, gloss, skip in zip(words, glosses, is_hidden, strict=True) if not skip}


def _get_max_length(model: BaseTopicModel, words: list[int]) -> int:
    language = model.vocabulary.languages[words[0]] if words else ""
    return MAX_PHRASE_LENGTHS.get(language, DEFAULT_MAX_PHRASE_LENGTH)


def _join_glosses(glosses: list[str], language: str) -> str:
    """An Arabic noun precedes its adjective or possessor, but a name keeps its order."""
    return " ".join(glosses[::-1] if language == "ar" and glosses[0].islower() else glosses)


def _rank_words(
    model: BaseTopicModel, word_topic: np.ndarray, allowed_words: np.ndarray | None
) -> list[list[list[int]]]:
    """Return each topic's top words in each language, the language with most tokens first."""
    vocabulary = model.vocabulary
    is_allowed = model.get_modelled_word_mask() & ~model.get_hidden_word_mask()
    if allowed_words is not None:
        is_allowed = is_allowed & allowed_words
    totals = model.word_topic.sum(axis=1, dtype=np.int64)
    is_filler = look_up_terms(vocabulary.terms, vocabulary.languages).frequencies > FILLER_FREQUENCY
    rankings: list[list[tuple[int, list[int]]]] = [[] for _ in word_topic.T]
    for word_ids in group_words_by_language(vocabulary).values():
        weights = np.sqrt(compute_specificity(vocabulary, word_ids, totals[word_ids]))
        weights *= np.where(is_filler[word_ids], FILLER_WEIGHT, 1)
        background = totals[word_ids] / max(totals[word_ids].sum(), 1)
        for topic, counts in enumerate(np.ascontiguousarray(word_topic[word_ids].T)):
            used, token_count = np.flatnonzero(counts * is_allowed[word_ids]), int(counts.sum())
            if used.size:
                # The offset keeps the order by count in a topic that is all of its language.
                log_lifts = np.log(counts[used] / token_count / background[used]).clip(0) + 0.1
                scores = (counts[used] * log_lifts * weights[used]).round(6)
                order = np.argsort(-scores, kind="stable")
                # A frequent word of low rank may still belong to a name, as in "Game of Thrones".
                is_kept = counts[used[order]] * MAX_PHRASE_RATIO >= counts[used[order[0]]]
                is_kept[:WORD_COUNT] = True
                top = used[order[is_kept][: 2 * WORD_COUNT]]
                rankings[topic].append((token_count, word_ids[top].tolist()))
    return [[words for _, words in sorted(ranking, reverse=True)] for ranking in rankings]


class _BigramIndex:
    """The positions at which one top word follows another in the same sentence."""

    def __init__(self, corpus: Corpus | None, top_words: list[list[int]]) -> None:
        self._keys = self._documents = np.zeros(0, np.int64)
        self.coverage = 1.0  # the fraction of the corpus that is indexed
        if corpus is None:
            return
        words = corpus.words[:MAX_PHRASE_TOKENS].astype(np.int64)
        is_top = np.isin(words, [word for listed in top_words for word in listed])
        continues = np.ones(corpus.words.size + 1, bool)
        if corpus.opens_sentence is not None:
            continues[:-1] = ~corpus.opens_sentence
        continues[corpus.starts] = False
        positions = np.flatnonzero(is_top[:-1] & is_top[1:] & continues[1 : words.size])
        keys = words[positions] << 32 | words[positions + 1]
        order = np.argsort(keys, kind="stable")
        self._keys = keys[order]
        self._documents = corpus.starts.searchsorted(positions[order], "right") - 1
        self.coverage = words.size / corpus.words.size

    def find_documents(self, first: int, second: int) -> np.ndarray:
        """Return the document of each occurrence."""
        key = first << 32 | second
        return self._documents[slice(*self._keys.searchsorted([key, key + 1]))]


def _select_items(
    words: list[int], counts: np.ndarray, bigrams: _BigramIndex, max_length: int
) -> list[tuple[int, ...]]:
    """Return `words` in their order, with those that form a phrase joined."""
    pairs = []
    for first, second in permutations(words, 2):
        low, high = sorted((int(counts[first]), int(counts[second])))
        count = bigrams.find_documents(first, second).size
        is_frequent = count >= max(MIN_PHRASE_COUNT, MIN_PHRASE_RATE * low * bigrams.coverage)
        if is_frequent and high <= MAX_PHRASE_RATIO * low:
            pairs.append((min(words.index(first), words.index(second)), -count, first, second))
    items: dict[int, tuple[int, ...]] = {word: (word,) for word in words}
    for _, _, first, second in sorted(pairs):
        left, right = items[first], items[second]
        is_adjacent = left is not right and (left[-1], right[0]) == (first, second)
        if is_adjacent and len(left + right) <= max_length:
            items |= dict.fromkeys(left + right, left + right)
    return list(dict.fromkeys(items.values()))


def _find_written_forms(
    phrases: list[tuple[int, ...]],
    forms: list[str],
    bigrams: _BigramIndex,
    read_texts: TextReader | None,
) -> dict[tuple[int, ...], str]:
    """Return the usual spelling of each phrase in Latin letters, such as "Game of Thrones"."""
    phrases = [phrase for phrase in phrases if all(forms[word].isascii() for word in phrase)]
    if not phrases or read_texts is None:
        return {}
    examples = [bigrams.find_documents(*phrase[:2])[:EXAMPLES_PER_PHRASE] for phrase in phrases]
    documents = np.unique(np.concatenate(examples))
    texts = dict(zip(documents.tolist(), read_texts(documents), strict=True))
    written = {}
    for phrase, phrase_documents in zip(phrases, examples, strict=True):
        pattern = r"(?:[/-]| (?:(?:of|the|and|&) ){0,2})".join(re.escape(forms[w]) for w in phrase)
        matches = (re.search(rf"(?i)\b{pattern}\b", texts[d]) for d in phrase_documents.tolist())
        if spellings := Counter(match[0] for match in matches if match):
            written[phrase] = spellings.most_common(1)[0][0]
    return written
