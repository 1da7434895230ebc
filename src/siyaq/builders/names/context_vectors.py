"""Arabic word vectors from a corpus: a truncated SVD of the positive PMI of word-context pairs."""

from collections import defaultdict
from collections.abc import Mapping
from itertools import chain

import numpy as np
from scipy import sparse
from sklearn.utils.extmath import randomized_svd

from siyaq.annotation.names.clitics import iter_clitic_splits, split_clitic
from siyaq.annotation.names.features import normalize_arabic_token

VECTOR_SIZE = 96
CONTEXT_WORD_COUNT = 12_000  # only the most frequent words serve as contexts
# A word is split into a clitic and a base if its count is below this fraction of the base's count.
_MAX_RATIO_BY_CLITIC = {"و": 1.0, "ب": 0.5, "ل": 0.5}
_DEFAULT_MAX_RATIO = 0.04
_CONTEXT_SHAPES = [*'.،:"()-#', "0", "00", "0000", "Aa"]  # contexts that are not Arabic words


def count_base_words(counts: Mapping[str, float]) -> dict[str, float]:
    """Count the words without a clitic, such as وزير but not ومصر, including their clitic forms."""
    base_counts: dict[str, float] = defaultdict(float)
    for word, count in sorted(counts.items(), key=lambda item: (len(item[0]), item[0])):
        if (
            not word.startswith("ال")
            and word[1:3] == "ال"
            and word[1:] in base_counts
            and len(word) > 5
        ):
            base_counts[word[1:]] += count
            continue
        for clitic, base in iter_clitic_splits(word):
            is_unambiguous = word.startswith(("لل", "ولل")) and len(word) > 4
            if base in counts and (
                is_unambiguous
                or count < _MAX_RATIO_BY_CLITIC.get(clitic, _DEFAULT_MAX_RATIO) * counts[base]
            ):
                base_counts[base] += count
                break
        else:
            base_counts[word] += count
    return dict(sorted(base_counts.items(), key=lambda item: -item[1]))


def train_context_vectors(sentences: list[list[str]], words: list[str]) -> np.ndarray:
    """Return a vector for each of `words`, which descend in frequency. An unseen word has zeros."""
    keys = [*_CONTEXT_SHAPES, *words]
    row_by_word = {word: row for row, word in enumerate(keys, start=1)}
    row_by_token = {
        token: row_by_word.get(split_clitic(normalize_arabic_token(token), row_by_word)[1], 0)
        for token in set(chain.from_iterable(sentences))
    }
    token_rows = np.array(
        [row_by_token.get(token, 0) for sentence in sentences for token in (*sentence, "", "")]
    )

    def count_cooccurrences(*distances: int) -> sparse.csr_array:
        rows = np.tile(token_rows, len(distances))
        contexts = np.concatenate([np.roll(token_rows, distance) for distance in distances])
        kept = (rows > 0) & (contexts > 0) & (contexts < CONTEXT_WORD_COUNT)
        ones = np.ones(kept.sum(), np.float32)
        return sparse.csr_array(
            (ones, (rows[kept], contexts[kept])), (len(row_by_word) + 1, CONTEXT_WORD_COUNT)
        )

    pairs = sparse.hstack(
        [
            count_cooccurrences(1),
            count_cooccurrences(-1),
            count_cooccurrences(2, 3),
            count_cooccurrences(-2, -3),
        ]
    ).tocoo()
    smoothed_counts = pairs.sum(0) ** 0.75
    expected = pairs.sum(1)[pairs.row] * smoothed_counts[pairs.col] / smoothed_counts.sum()
    pairs.data = np.maximum(np.log(pairs.data / expected), 0)
    ppmi = pairs.tocsr()
    norms = np.sqrt((ppmi**2).sum(1))
    # Without row normalization, frequent words would dominate the SVD, and names are rare.
    ppmi = sparse.diags_array(1 / np.maximum(norms, 1) ** 0.7) @ ppmi
    left_vectors, singular_values, _ = randomized_svd(ppmi, VECTOR_SIZE, n_iter=3, random_state=0)
    vectors = left_vectors * np.sqrt(singular_values)
    vectors *= VECTOR_SIZE**0.5 / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-9)
    # The vector of a word with few contexts is noisy.
    context_counts = np.bincount(token_rows, minlength=len(vectors))[:, None]
    return (vectors * context_counts / (context_counts + 1))[-len(words) :]
