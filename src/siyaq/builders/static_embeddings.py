"""Word embeddings from a pretrained multilingual table of subwords, which needs no encoder."""

from itertools import chain

import numpy as np
from huggingface_hub import hf_hub_download
from safetensors.numpy import load_file
from scipy import sparse
from tokenizers import Tokenizer

from siyaq.utils.ragged import compute_offsets

MODEL = "minishlab/potion-multilingual-128M"
REVISION = "73908c3438cf03b6a01bcb9611d62b23d0726f08"


def embed_forms(forms: list[str]) -> np.ndarray:
    """Return the normalized sum of each form's subword embeddings."""
    tokenizer = Tokenizer.from_file(hf_hub_download(MODEL, "tokenizer.json", revision=REVISION))
    table = load_file(hf_hub_download(MODEL, "model.safetensors", revision=REVISION))["embeddings"]
    ids = [encoding.ids for encoding in tokenizer.encode_batch(forms, add_special_tokens=False)]
    columns = np.fromiter(chain.from_iterable(ids), np.intp)
    counts = np.ones(len(columns), np.float32), columns, compute_offsets(map(len, ids))
    vectors = sparse.csr_array(counts, (len(forms), len(table))) @ table
    return vectors / (np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-6)
