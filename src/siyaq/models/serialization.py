"""The model file: an archive of settings, vocabulary, preprocessing and counts."""

import json
from dataclasses import dataclass, replace
from hashlib import blake2b
from importlib.metadata import version
from typing import Any

import numpy as np

from siyaq.corpus import Vocabulary
from siyaq.io.archive import (
    read_archive,
    reject_invalid_content,
    validate_json_shape,
    write_archive,
)
from siyaq.io.files import StrPath
from siyaq.models import MODELS
from siyaq.models.limits import check_model_size
from siyaq.models.topic_set import TopicSet
from siyaq.utils.validation import validate_prior

FORMAT_VERSION = 2
PARAMETER_PREFIX, ROOT_PREFIX = "parameters/", "root/"
PREPROCESSING_SHAPE = {
    "tokenized": bool,
    "languages": {"modelled": [str], "by_script": {str: str}},
    "stopwords": {"builtin": bool, "numbers": bool, "words": [str]},
    "phrases": [[str]],
}


@dataclass(frozen=True, kw_only=True, eq=False)
class StoredModel:
    """The content of a model file. The estimator validates `settings` and `parameters`."""

    name: str
    settings: dict[str, Any]
    iterations: int
    vocabulary: Vocabulary
    preprocessing: dict[str, Any] | None
    alphas: np.ndarray
    beta: float
    word_topic: np.ndarray
    parameters: dict[str, np.ndarray]
    topic_set: TopicSet
    root: StoredModel | None = None  # the sampled model that an updated model extends


def compute_model_id(
    name: str, vocabulary: Vocabulary, word_topic: np.ndarray, base_id: str = ""
) -> str:
    """Return an identifier that changes whenever the topics or their order do."""
    digest = blake2b(base_id.encode(), digest_size=6)
    digest.update(json.dumps([vocabulary.languages, vocabulary.terms]).encode())
    digest.update(_compress_counts(word_topic).astype("<i4").tobytes())
    return f"{name}-{digest.hexdigest()}"


def write_model_file(model: StoredModel, path: StrPath) -> None:
    header, arrays = _encode_model(model)
    if model.root is not None:
        header["root"], root_arrays = _encode_model(model.root)
        arrays |= {ROOT_PREFIX + name: array for name, array in root_arrays.items()}
    header = {"siyaq": version("siyaq"), **header}
    write_archive(path, "model", FORMAT_VERSION, header, arrays, compress=True)


def read_model_file(path: StrPath) -> StoredModel:
    header, arrays = read_archive(path, "model", FORMAT_VERSION)
    with reject_invalid_content(path, "model"):
        model = _decode_model(header, arrays)
        if "root" not in header:
            return model
        return replace(
            model, root=_decode_model(header["root"], _select_arrays(arrays, ROOT_PREFIX))
        )


def _encode_model(model: StoredModel) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
    header = {
        "model": model.name,
        "settings": model.settings,
        "iterations": model.iterations,
        "beta": model.beta,
        "vocabulary": model.vocabulary.to_json(),
        "preprocessing": model.preprocessing,
        "topic_set": model.topic_set.to_json(),
    }
    arrays = {
        "alphas": model.alphas,
        "counts": _compress_counts(model.word_topic),
        **{PARAMETER_PREFIX + name: array for name, array in model.parameters.items()},
    }
    return header, arrays


def _decode_model(header: dict[str, Any], arrays: dict[str, np.ndarray]) -> StoredModel:
    vocabulary = Vocabulary.from_json(header["vocabulary"])
    alphas = arrays["alphas"].astype(np.float64)
    if header["model"] not in MODELS:
        raise ValueError(f"unknown model {header['model']!r:.40}")
    finds_topic_count = MODELS[header["model"]].finds_topic_count
    topic_count = alphas.size if finds_topic_count else header["settings"]["topics"]
    if alphas.shape != (topic_count,) or not np.all((alphas > 1e-30) & (alphas < 1e30)):
        raise ValueError("`alphas` must have one positive alpha for each topic")
    word_topic = _expand_counts(arrays["counts"], len(vocabulary), alphas.size)
    if "topic_set" in header:
        topic_set = TopicSet.from_json(header["topic_set"], topic_count)
    else:  # version 1
        names = header.get("topic_names", [""] * topic_count)
        validate_json_shape(names, [str], "topic_names")
        if len(names) != topic_count:
            raise ValueError("`topic_names` must have one name for each topic")
        model_id = compute_model_id(header["model"], vocabulary, word_topic)
        topic_set = TopicSet.from_names(model_id, names)
    return StoredModel(
        name=header["model"],
        settings=header["settings"],
        iterations=header["iterations"],
        vocabulary=vocabulary,
        preprocessing=_validate_preprocessing(header["preprocessing"]),
        alphas=alphas,
        beta=validate_prior("beta", header["beta"]),
        word_topic=word_topic,
        parameters=_select_arrays(arrays, PARAMETER_PREFIX),
        topic_set=topic_set,
    )


def _select_arrays(arrays: dict[str, np.ndarray], prefix: str) -> dict[str, np.ndarray]:
    return {name.removeprefix(prefix): a for name, a in arrays.items() if name.startswith(prefix)}


def _validate_preprocessing(preprocessing: Any) -> dict[str, Any] | None:
    if preprocessing is not None:
        validate_json_shape(preprocessing, PREPROCESSING_SHAPE, "preprocessing")
        validate_json_shape(preprocessing.get("ubiquitous", {}), {str: [str]}, "ubiquitous")
        if any(len(phrase) < 2 for phrase in preprocessing["phrases"]):
            raise ValueError("each phrase must have a language and words")
    return preprocessing


def _compress_counts(word_topic: np.ndarray) -> np.ndarray:
    nonzero = np.nonzero(word_topic)
    return np.array([*nonzero, word_topic[nonzero]], np.int32)


def _expand_counts(triples: np.ndarray, word_count: int, topic_count: int) -> np.ndarray:
    """Return the dense table for the 3 rows of `triples`: words, topics and counts."""
    if triples.astype(np.int32).min() < 0:
        raise ValueError("`counts` has a negative value")
    check_model_size(1, 0, word_count, topic_count)
    words, topics, counts = triples
    word_topic = np.zeros((word_count, topic_count), np.int32)
    word_topic[words, topics] = counts
    return word_topic
