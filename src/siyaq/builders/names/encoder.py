"""Contextual token vectors from the lower layers of a frozen pretrained encoder.

Requires torch and transformers, from the dependency group `maintenance`.
"""

from collections.abc import Iterator, Sequence
from itertools import accumulate

import numpy as np
import torch
from transformers import AutoModel, AutoTokenizer

from siyaq.annotation.names.tokens import is_chinese_character
from siyaq.text import arabic
from siyaq.utils.logging import logger
from siyaq.utils.ragged import compute_offsets

ENCODERS = {
    "en": "FacebookAI/roberta-base",
    "ar": "FacebookAI/xlm-roberta-base",
    "zh": "google-bert/bert-base-chinese",
}
LAYER_COUNT = 6  # of 12: a linear probe for entities gains little from the later layers
MAX_SUBWORDS = 500  # of a sentence; any later tokens get zero vectors
BATCH_SUBWORDS = 1024  # including padding


@torch.inference_mode()
def encode_sentences(sentences: Sequence[list[str]], language: str) -> np.ndarray:
    """Return the mean state of each token's subwords, float16 of shape (tokens, 768)."""
    tokenizer = AutoTokenizer.from_pretrained(ENCODERS[language])
    model = AutoModel.from_pretrained(ENCODERS[language], num_hidden_layers=LAYER_COUNT).eval()
    texts, token_ends = zip(*map(_detokenize_forms, sentences), strict=True)
    encoded = tokenizer(
        list(texts), truncation=True, max_length=MAX_SUBWORDS, return_offsets_mapping=True
    )
    subword_ids, offsets = encoded["input_ids"], compute_offsets(map(len, sentences))
    vectors = np.zeros((offsets[-1], model.config.hidden_size), np.float16)
    batches = list(_batch_by_length(list(map(len, subword_ids))))
    for step, batch in enumerate(batches):
        inputs = tokenizer.pad({"input_ids": [subword_ids[i] for i in batch]}, return_tensors="pt")
        for index, states in zip(batch, model(**inputs).last_hidden_state.numpy(), strict=True):
            starts, ends = np.array(encoded["offset_mapping"][index]).T
            bounds = np.array([0, *token_ends[index]])[:, None]
            overlaps = ((starts < bounds[1:]) & (ends > bounds[:-1])).astype(np.float32)
            overlaps /= np.maximum(overlaps.sum(1, keepdims=True), 1)
            vectors[offsets[index] : offsets[index + 1]] = overlaps @ states[: len(starts)]
        if step % 20 == 0:
            logger.info("Batch %d of %d", step, len(batches))
    return vectors


def embed_words(words: list[str], encoder: str) -> np.ndarray:
    """Return the mean input embedding of each word's subwords, of shape (words, 768)."""
    table = AutoModel.from_pretrained(encoder, num_hidden_layers=0).get_input_embeddings().weight
    subword_ids = AutoTokenizer.from_pretrained(encoder)(words, add_special_tokens=False)[
        "input_ids"
    ]
    flat_ids = torch.tensor([subword_id for ids in subword_ids for subword_id in ids])
    offsets = torch.from_numpy(compute_offsets(map(len, subword_ids))[:-1])
    return torch.nn.functional.embedding_bag(flat_ids, table.detach(), offsets).numpy()


def _detokenize_forms(forms: list[str]) -> tuple[str, list[int]]:
    """Return the text with conventional spacing, and each token's end offset."""
    parts, previous = [], "'"
    for form in forms:
        if is_chinese_character(form):
            parts.append(form[0])
        else:
            is_attached = form in "'’.,!?:،؟)" or previous in "'’#("
            parts.append(" " * (not is_attached) + arabic.normalize_characters(form))
        previous = form
    return "".join(parts), list(accumulate(map(len, parts)))


def _batch_by_length(lengths: list[int]) -> Iterator[list[int]]:
    """Yield the indices of sentences of similar lengths."""
    batch: list[int] = []
    for index in sorted(range(len(lengths)), key=lengths.__getitem__):
        if batch and (len(batch) + 1) * lengths[index] > BATCH_SUBWORDS:
            yield batch
            batch = []
        batch.append(index)
    yield batch
