"""The parameters of a linear sentiment model, and their stored format.

A text's log-odds are a sum over its words, word pairs, symbols and lexicon matches. A word's term
can therefore be cached per form, and a prediction can be attributed to individual words.
"""

from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from siyaq.annotation.sentiment.features import (
    MATCH_KIND_COUNT,
    USER_MATCH_BIT,
    FeatureTable,
    compute_word_scales,
    extract_ngrams,
    sum_by_group,
)
from siyaq.errors import SiyaqError
from siyaq.io.archive import read_archive, validate_json_shape, write_archive
from siyaq.io.files import StrPath
from siyaq.paths import RESOURCES
from siyaq.utils.garbage_collection import disable_gc

KIND, VERSION = "sentiment-classifier", 2

# The log-odds of positive against neutral (real part) and of negative against neutral (imaginary
# part). A complex number lets both be added and scaled in one operation.
type LogOdds = complex


class LengthNorm(NamedTuple):
    """How a text's summed log-odds are divided: by sqrt(length), and by length in a long text."""

    padding: float = 3  # added to the length, so that weak evidence does not decide a short text
    long_text_words: float = 20

    def compute_scales(self, word_counts: np.ndarray) -> np.ndarray:
        """Return the factor for each text."""
        long_text_penalty = np.maximum(1, word_counts / self.long_text_words)
        return 1 / np.sqrt((word_counts + self.padding) * long_text_penalty)


@dataclass(frozen=True, eq=False)
class SentimentClassifier:
    """The parameters of a sentiment model.

    Attributes:
        biases: The intercept of each language that the model applies to.
        match_log_odds: The log-odds per unit of match weight, indexed by `MatchColumns.kinds`.
        ngrams: The log-odds of character n-grams, whole words and symbols.
        pairs: The log-odds of pairs of adjacent words.
        has_neutral: Whether it can predict the neutral class.
        length_norm: The length normalization that it was trained with.
    """

    biases: dict[str, LogOdds]
    match_log_odds: np.ndarray
    ngrams: FeatureTable
    pairs: FeatureTable = FeatureTable("", np.zeros(0, complex), is_paired=True)  # noqa: RUF009
    has_neutral: bool = True
    length_norm: LengthNorm = LengthNorm()  # noqa: RUF009

    @property
    def languages(self) -> list[str]:
        """The codes of the languages that the model applies to."""
        return list(self.biases)

    def compute_word_log_odds(self, words: list[str]) -> np.ndarray:
        """Return each folded word's contribution, as a complex array of shape (words,)."""
        ngrams = extract_ngrams(words)
        word_indices = np.arange(len(words)).repeat(ngrams.counts)
        weights = self.ngrams.look_up(ngrams.compute_hashes())
        return sum_by_group(word_indices, weights, len(words)) * compute_word_scales(words)

    def save(self, path: StrPath) -> None:
        """Write the model to an archive at `path`."""
        header = {
            "languages": self.languages,
            "has_neutral": self.has_neutral,
            "ngrams": self.ngrams.lines,
            "pairs": self.pairs.lines,
        }
        arrays = {
            "biases": to_real_pairs(np.array([*self.biases.values()]), np.float32),
            "lexicon": to_real_pairs(self.match_log_odds, np.float32),
            "weights": to_real_pairs(self.ngrams.weights, np.float16),
            "pair_weights": to_real_pairs(self.pairs.weights, np.float16),
            "length_norm": np.array(self.length_norm, np.float32),
        }
        write_archive(path, KIND, VERSION, header, arrays, compress=True)

    @classmethod
    @disable_gc()
    def load(cls, path: StrPath) -> SentimentClassifier:
        """Read an archive that `save` wrote."""
        header, arrays = read_archive(path, KIND, VERSION)
        try:
            if header["version"] == 1:
                header, arrays = _upgrade_version_1(header, arrays)
            validate_json_shape(
                header, {"languages": [str], "has_neutral": bool, "ngrams": str, "pairs": str}
            )
            biases, match_log_odds, weights, pair_weights = (
                from_real_pairs(arrays[name])
                for name in ("biases", "lexicon", "weights", "pair_weights")
            )
            length_norm = LengthNorm(*arrays["length_norm"].astype(float).reshape(2).tolist())
            if len(match_log_odds) != MATCH_KIND_COUNT or not all(x >= 1 for x in length_norm):
                raise ValueError
            return cls(
                dict(zip(header["languages"], biases.tolist(), strict=True)),
                match_log_odds,
                FeatureTable(header["ngrams"], weights),
                FeatureTable(header["pairs"], pair_weights, is_paired=True),
                header["has_neutral"],
                length_norm,
            )
        except LookupError, TypeError, ValueError:
            raise SiyaqError(f"{path} is damaged: train the classifier again") from None


@cache
def load_default_classifier() -> SentimentClassifier:
    """Return the shipped model of English, Arabic and Chinese."""
    return SentimentClassifier.load(RESOURCES / "sentiment" / "classifier")


def _upgrade_version_1(
    header: dict[str, Any], arrays: dict[str, np.ndarray]
) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
    """Version 1 has 1 bias, no word pairs, and no match kinds for the user's entries."""
    bias, match_log_odds = arrays["lexicon"][:1], arrays["lexicon"][1:]
    lines = "".join(name + "\n" for name in header["features"])
    return header | {"ngrams": lines, "pairs": ""}, arrays | {
        "biases": bias.repeat(len(header["languages"]), axis=0),
        "lexicon": np.tile(match_log_odds, (MATCH_KIND_COUNT // USER_MATCH_BIT, 1)),
        "pair_weights": np.zeros((0, 2)),
        "length_norm": np.array([20, 200]),
    }


def to_real_pairs(log_odds: np.ndarray, dtype: type) -> np.ndarray:
    """Return complex `log_odds` as an array of shape (values, 2)."""
    return np.column_stack([log_odds.real.ravel(), log_odds.imag.ravel()]).astype(dtype)


def from_real_pairs(pairs: np.ndarray) -> np.ndarray:
    """Return the complex values of `to_real_pairs`. Raises ValueError if one is not finite."""
    if pairs.shape[1:] != (2,) or not np.isfinite(pairs).all():
        raise ValueError
    return np.ascontiguousarray(pairs, np.float64).view(complex)[:, 0]
