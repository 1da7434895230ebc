"""Training examples of an entity model: labelled sentences, tokenized as text is at inference."""

from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np

from siyaq.annotation.batch import Batch, BatchSentences
from siyaq.annotation.names.labelled import LabelledSentence
from siyaq.annotation.names.tokens import split_words, tokenize_sentences
from siyaq.kernels.annotation.name_network import BEGIN, END, INSIDE, SINGLE, TAGS_PER_TYPE
from siyaq.utils.ragged import compute_offsets


class NameExample(NamedTuple):
    """A sentence's forms, with soft labels of shape (tokens, tags)."""

    forms: list[str]
    probabilities: np.ndarray


def make_examples(sentences: Sequence[LabelledSentence], types: list[str]) -> list[NameExample]:
    """Return one-hot BIOES examples of sentences that `retokenize_sentences` returned."""
    one_hot = np.eye(1 + TAGS_PER_TYPE * len(types), dtype=np.float32)
    examples = []
    for forms, tags in sentences:
        tag_ids = [
            get_tag_id(types.index(tag[2:]), tag[0] == "B", next_tag[0] != "I") if tag != "O" else 0
            for tag, next_tag in pairwise([*tags, "O"])
        ]
        examples.append(NameExample(forms, one_hot[tag_ids]))
    return examples


def get_tag_id(type_id: int, is_first: bool, is_last: bool) -> int:
    """Return the BIOES tag of a token in an entity."""
    return 1 + TAGS_PER_TYPE * type_id + ((INSIDE, END), (BEGIN, SINGLE))[is_first][is_last]


def join_tokens(tokens: Sequence[str], language: str) -> tuple[str, list[int]]:
    """Return the text of a labelled sentence, and the offset at which each next token starts."""

    def get_separator(left: str, right: str) -> str:
        # Chinese data has a token per word or per character, in Latin words too.
        pair = left + right
        is_between_words = pair.isascii() and pair.isalpha() and len(pair) > 2
        return " " if language != "zh" or is_between_words else ""

    parts = [left + get_separator(left, right) for left, right in pairwise(tokens)] + [tokens[-1]]
    return "".join(parts), list(accumulate(map(len, parts)))


def retokenize_sentences(
    sentences: Sequence[LabelledSentence], language: str
) -> list[LabelledSentence]:
    """Return the sentences with the tokens of the model of `language`, and valid BIO tags."""
    texts, token_ends = zip(
        *(join_tokens(tokens, language) for tokens, _ in sentences), strict=True
    )
    batch = Batch(texts)
    text_offsets = compute_offsets(len(text) + 1 for text in texts)
    source_tags = [tag for _, tags in sentences for tag in tags]
    source_ends = np.concatenate(token_ends) + text_offsets[:-1].repeat(list(map(len, token_ends)))
    tokens = tokenize_sentences(batch, BatchSentences(batch, lambda text: [(0, len(text))]))
    tokens = split_words(tokens, batch.vocabulary, language)
    posts = batch.find_posts(tokens.starts)
    starts = batch.map_to_original(posts, tokens.starts, tokens.ends)[0] + text_offsets[posts]
    source_indices = iter(source_ends.searchsorted(starts, "right").tolist())
    retokenized = []
    for forms in tokens.decode_sentences(batch.vocabulary):
        tags, previous_index = ["O"], -1
        for form, source_index in zip(forms, source_indices, strict=False):
            tag = source_tags[source_index]
            if tag != "O":
                continues_entity = tags[-1][2:] == tag[2:] and (
                    tag[0] == "I" or source_index == previous_index
                )
                if continues_entity:
                    tag = "I" + tag[1:]
                else:
                    tag = "B" + tag[1:] if form[0].isalnum() else "O"
            tags.append(tag)
            previous_index = source_index
        retokenized.append(LabelledSentence(forms, tags[1:]))
    return retokenized
