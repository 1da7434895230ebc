"""The names file, which holds the entity models of 1 to 3 languages."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from siyaq.annotation.names.model import NameModel
from siyaq.annotation.names.tokens import LANGUAGES
from siyaq.errors import SiyaqError
from siyaq.io.archive import read_archive, write_archive
from siyaq.io.files import StrPath
from siyaq.kernels.annotation.name_network import BLOCK_COLUMNS, TAGS_PER_TYPE
from siyaq.paths import RESOURCES

DEFAULT_MODEL_DIRECTORY = RESOURCES / "names"
KIND, VERSION = "names", 2
MAX_DILATION = 16
_TABLE_MEMBERS = {"word_vectors": "vectors", "feature_table": "table"}
_WEIGHT_MEMBERS = {
    "input_weights": "entry",
    "conv_weights": "layers",
    "conv_biases": "biases",
    "output_weights": "output",
}


@dataclass(frozen=True)
class NameModels:
    """Entity models, each of which replaces the default model of its language.

    Attributes:
        models: The models, with distinct languages.
    """

    models: list[NameModel]

    @property
    def types(self) -> list[str]:
        """The sorted entity types that any of the models finds."""
        return sorted({entity_type for model in self.models for entity_type in model.types})

    def save(self, path: StrPath) -> None:
        """Write the models to an archive.

        Args:
            path: The output file, which `Annotator(names=path)` can load.
        """
        headers, arrays = {}, {}
        for model in self.models:
            headers[model.language] = {
                name: getattr(model, name)
                for name in ("types", "words", "feature_names", "dilations")
            }
            for name, member in _TABLE_MEMBERS.items():
                arrays[f"{model.language}_{member}"] = getattr(model, name)
            for name, member in _WEIGHT_MEMBERS.items():
                arrays[f"{model.language}_{member}"] = getattr(model, name).astype(np.float16)
        write_archive(path, KIND, VERSION, {"models": headers}, arrays, compress=True)

    @classmethod
    def load(cls, path: StrPath) -> NameModels:
        """Read an archive that `save` wrote."""
        header, arrays = read_archive(path, KIND, VERSION)
        try:
            if header["version"] == 1:
                header, arrays = _upgrade_version_1(header, arrays)
            models = [_build_model(code, part, arrays) for code, part in header["models"].items()]
            if models and all(map(_is_valid, models)):
                return cls(models)
        except AttributeError, LookupError, OverflowError, TypeError, ValueError:
            pass
        raise SiyaqError(f"{path} is damaged, or is not a Siyaq names file")


def load_default_model(language: str) -> NameModel:
    """Read the shipped model of `language`."""
    return NameModels.load(DEFAULT_MODEL_DIRECTORY / f"{language}.model").models[0]


def _upgrade_version_1(
    header: dict[str, Any], arrays: dict[str, np.ndarray]
) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
    """Convert an Arabic BIO tagger. With E scored as I and S as B, it finds the same entities."""
    output = arrays["output"]
    by_type = output[1:].reshape(-1, 2, output.shape[1])[:, [0, 1, 1, 0]]
    arrays = arrays | {"output": np.vstack([output[:1], *by_type])}
    models = {"ar": header | {"dilations": [1, 1, 2]}}
    return {"models": models}, {f"ar_{member}": array for member, array in arrays.items()}


def _build_model(
    language: str, header: Mapping[str, Any], arrays: Mapping[str, np.ndarray]
) -> NameModel:
    return NameModel(
        language,
        types=list(map(str, header["types"])),
        words=list(map(str, header["words"])),
        feature_names=list(map(str, header["feature_names"])),
        dilations=list(map(int, header["dilations"])),
        **{
            name: np.ascontiguousarray(arrays[f"{language}_{member}"], dtype)
            for members, dtype in ((_TABLE_MEMBERS, np.int8), (_WEIGHT_MEMBERS, np.float32))
            for name, member in members.items()
        },
    )


def _is_valid(model: NameModel) -> bool:
    """Check shapes and finiteness here, because the kernels do no bounds checking."""
    input_size, width = model.input_weights.shape
    vector_size, layer_count = model.word_vectors.shape[1], len(model.dilations)
    return (
        model.language in LANGUAGES
        and 1 <= min(model.dilations) <= max(model.dilations) <= MAX_DILATION
        and width % BLOCK_COLUMNS == 0
        and all(np.isfinite(weights).all() for weights in model.get_dense_weights().values())
        and model.word_vectors.shape == (len(model.words) + 1, vector_size)
        and model.feature_table.shape == (len(model.feature_names) + 1, input_size - vector_size)
        and model.conv_weights.shape == (layer_count, 3, width, width)
        and model.conv_biases.shape == (layer_count, width)
        and model.output_weights.shape == (1 + TAGS_PER_TYPE * len(model.types), width + 1)
    )
