"""Variants of training sentences with other names, hashtags and letter case."""

import random
import re
from collections import defaultdict
from collections.abc import Callable, Container, Sequence
from itertools import accumulate, groupby, pairwise

import numpy as np

from siyaq.annotation.names.clitics import split_clitic
from siyaq.annotation.names.examples import NameExample, get_tag_id, retokenize_sentences
from siyaq.annotation.names.features import normalize_arabic_token
from siyaq.annotation.names.labelled import LabelledSentence
from siyaq.annotation.names.model import NameModel, decode_entities
from siyaq.annotation.names.tokens import (
    HAN_CHARACTERS,
    HANDLE,
    is_chinese_character,
    split_chinese_word,
)
from siyaq.builders.names.gazetteers import read_chinese_common_words, read_gazetteer
from siyaq.kernels.annotation.name_network import END, TAGS_PER_TYPE
from siyaq.text.chinese import find_word_ends
from siyaq.utils.ragged import compute_offsets

SWAP_RATE = 0.1  # of the entities
GAZETTEER_RATE, RECOMBINATION_RATE = 0.35, 0.3  # of the swaps; only people are recombined
HASHTAG_RATE = 0.04  # of the entities, and of the sentences for a word that is no entity
COMMON_WORD_RATE = 0.5  # of the Chinese sentences
CASE_RATES: dict[Callable[[str], str], float] = {  # of the sentences
    str.lower: 0.1,
    str.upper: 0.04,
    str.capitalize: 0.04,
    str: 0.82,
}

_match_chinese_character = re.compile(f"[{HAN_CHARACTERS}]").fullmatch

type _Span = tuple[int, int, int]  # first token, end token, index of the type


class Augmenter:
    """Samples variants of `examples`. A new name comes from the examples or from a gazetteer."""

    def __init__(self, model: NameModel, examples: Sequence[NameExample]) -> None:
        self._language, self._examples, self._rng = model.language, examples, random.Random(0)
        self._words: Container[str] = model.row_by_word
        self._one_hot = np.eye(len(model.output_weights), dtype=np.float32)
        self._spans = _find_spans(examples)
        self._names: dict[int, list[list[str]]] = defaultdict(list)
        distinct_names = dict.fromkeys(
            (type_id, tuple(self._to_text(forms[first:end])))
            for (forms, probabilities), spans in zip(examples, self._spans, strict=True)
            for first, end, type_id in spans
            if probabilities[first:end].max(1).min() > 0.8 and not self._get_clitic(forms[first])
        )
        for type_id, name in distinct_names:
            self._names[type_id].append(list(name))
        entries = read_gazetteer(model.language)
        sentences = [LabelledSentence([name], [f"B-{kind}"]) for name, kind in entries]
        self._gazetteer: dict[int, list[list[str]]] = defaultdict(list)
        for forms, tags in retokenize_sentences(sentences, model.language):
            if tags[0] != "O":
                self._gazetteer[model.types.index(tags[0][2:])].append(self._to_text(forms))
        self._person_id = model.types.index("PER")
        frequencies = read_chinese_common_words() if model.language == "zh" else {}
        self._common_words = list(frequencies)
        self._cumulative_weights = list(accumulate(value**0.6 for value in frequencies.values()))

    def sample_variants(self, indices: Sequence[int]) -> list[NameExample]:
        """Return a random variant of each example in `indices`."""
        return [self._sample_variant(self._examples[i], self._spans[i]) for i in indices]

    def _sample_variant(self, example: NameExample, spans: list[_Span]) -> NameExample:
        rng, forms, rows = self._rng, self._to_text(example.forms), list(example.probabilities)
        if self._language != "zh" and rng.random() < HASHTAG_RATE:
            index = rng.randrange(len(forms))
            if rows[index][0] > 0.9 and forms[index].isalpha() and len(forms[index]) > 3:
                spans = sorted([*spans, (index, index + 1, -1)])
        for first, end, type_id in reversed(spans):
            clitic = self._get_clitic(forms[first])
            if type_id >= 0 and rng.random() < SWAP_RATE:
                head, *tail = self._sample_name(type_id)
                if clitic.endswith("ل") and head.startswith("ال"):
                    head = head[1:]  # the article loses its alef
                forms[first:end] = [clitic + head, *tail]
                rows[first:end] = [
                    self._one_hot[get_tag_id(type_id, index == 0, index == len(tail))]
                    for index in range(1 + len(tail))
                ]
                end = first + 1 + len(tail)
            if not clitic and (type_id < 0 or rng.random() < HASHTAG_RATE):
                for index in (end, first) if self._language == "zh" else (first,):
                    forms.insert(index, "#")
                    rows.insert(index, self._one_hot[0])
        if self._language == "en":
            (set_case,) = rng.choices(list(CASE_RATES), list(CASE_RATES.values()))
            forms = [form if form == HANDLE else set_case(form) for form in forms]
        elif self._language == "zh":
            if rng.random() < COMMON_WORD_RATE:
                self._insert_common_words(forms, rows)
            forms = _segment_characters(forms)
        return NameExample(forms, np.array(rows))

    def _insert_common_words(self, forms: list[str], rows: list[np.ndarray]) -> None:
        """Insert words that are no names, of which the small Chinese corpora show few.

        They go after some entities and some punctuation marks, so that they split no word.
        """
        for index in range(len(forms), 0, -1):
            tag = int(rows[index - 1].argmax())
            is_boundary = (
                (tag - 1) % TAGS_PER_TYPE >= END if tag else not forms[index - 1].isalnum()
            )
            if is_boundary and self._rng.random() < 0.4:
                words = self._rng.choices(
                    self._common_words, cum_weights=self._cumulative_weights, k=2
                )
                forms[index:index] = characters = "".join(words)
                rows[index:index] = [self._one_hot[0]] * len(characters)

    def _sample_name(self, type_id: int) -> list[str]:
        rng, names = self._rng, self._names[type_id]
        if self._gazetteer[type_id] and rng.random() < GAZETTEER_RATE:
            names = self._gazetteer[type_id]
        name = rng.choice(names)
        if type_id != self._person_id or rng.random() > RECOMBINATION_RATE:
            return name
        other = rng.choice(names)
        if self._language != "zh":  # a surname, alone or after another given name
            return other[: rng.randrange(2)] + name[-1:]
        if "·" in name[:-1]:
            return name[len(name) - name[::-1].index("·") :] or name
        return other[:1] + name[1:] if max(len(name), len(other)) <= 3 else name

    def _to_text(self, forms: list[str]) -> list[str]:
        """Return the tokens as written, without the words of Chinese characters."""
        if self._language != "zh":
            return list(forms)
        return [form[0] if is_chinese_character(form) else form for form in forms]

    def _get_clitic(self, form: str) -> str:
        if self._language != "ar":
            return ""
        return split_clitic(normalize_arabic_token(form), self._words)[0]


def _segment_characters(tokens: list[str]) -> list[str]:
    """Return the forms of Chinese `tokens`. A new name changes the words that jieba finds."""
    forms: list[str] = []
    for is_chinese, run in groupby(tokens, lambda token: bool(_match_chinese_character(token))):
        if is_chinese:
            text = "".join(run)
            for start, end in pairwise([0, *find_word_ends(text)]):
                forms += [form for form, _, _ in split_chinese_word(text[start:end])]
        else:
            forms += run
    return forms


def _find_spans(examples: Sequence[NameExample]) -> list[list[_Span]]:
    offsets = compute_offsets(len(example.forms) for example in examples)
    scores = np.log(np.vstack([example.probabilities for example in examples]) + 1e-6)
    first_tokens, last_tokens, type_ids = decode_entities(scores, offsets)
    indices = offsets.searchsorted(first_tokens, "right") - 1
    spans: list[list[_Span]] = [[] for _ in examples]
    for index, first, last, type_id in zip(
        indices.tolist(),
        (first_tokens - offsets[indices]).tolist(),
        (last_tokens - offsets[indices]).tolist(),
        type_ids.tolist(),
        strict=True,
    ):
        spans[index].append((first, last + 1, type_id))
    return spans
