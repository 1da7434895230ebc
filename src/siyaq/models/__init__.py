"""The registry of topic models. The Snakefile imports it, so heavy imports are in functions."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

from siyaq.io.files import StrPath

if TYPE_CHECKING:
    from siyaq.models.base import BaseTopicModel

DEFAULT_TOPIC_COUNT = 20  # of a sampled model
MIN_LANGUAGE_PERCENT = 5


class ModelEntry(NamedTuple):
    needs: tuple[str, ...] = ()  # the workflow outputs that the constructor takes
    finds_topic_count: bool = False


MODELS = {
    "mixture": ModelEntry(needs=("links",), finds_topic_count=True),
    "updated": ModelEntry(needs=("links", "base"), finds_topic_count=True),
    "lda": ModelEntry(),
    "tree": ModelEntry(needs=("links",)),
    "concept": ModelEntry(needs=("links",)),
    "seq": ModelEntry(needs=("senses",)),
    "coi": ModelEntry(needs=("senses",)),
    "cox": ModelEntry(needs=("senses",)),
}


def choose_sampled_model(language_counts: Mapping[str, int]) -> str:
    """Return `concept` if 2 languages each have 5% of the identified posts, else `lda`."""
    counts = [count for code, count in language_counts.items() if code != "und"]
    language_count = sum(100 * count >= MIN_LANGUAGE_PERCENT * sum(counts) for count in counts)
    return "concept" if language_count > 1 else "lda"


def get_model_class(name: str) -> type[BaseTopicModel]:
    """Import and return the estimator for a key of `MODELS`."""
    match name:
        case "mixture":
            from siyaq.models.mixture import Mixture

            return Mixture
        case "updated":
            from siyaq.models.updated import Updated

            return Updated
        case "lda":
            from siyaq.models.lda import LDA

            return LDA
        case "tree":
            from siyaq.models.tree import Tree

            return Tree
        case "concept":
            from siyaq.models.concept import Concept

            return Concept
        case "seq" | "coi" | "cox":
            from siyaq.models.sense_models import COI, COX, SEQ

            return SEQ if name == "seq" else COI if name == "coi" else COX
    raise ValueError(f"unknown model {name!r:.40}")


def create_model(name: str, input_paths: Mapping[str, StrPath], **settings: Any) -> BaseTopicModel:
    """Return an unfitted model, given those of its `needs` that have a file in `input_paths`."""
    available_inputs = input_paths.keys() & MODELS[name].needs
    if "links" in available_inputs:
        from siyaq.lexicon.links import Links

        settings["links"] = Links.load(input_paths["links"])
    if "senses" in available_inputs:
        from siyaq.senses import Senses

        settings["senses"] = Senses.load(input_paths["senses"])
    if "base" in available_inputs:
        settings["base"] = load(input_paths["base"])
    return get_model_class(name)(**settings)


def load(path: StrPath) -> BaseTopicModel:
    """Read a model that `save` wrote. Loading runs no code from the file.

    Args:
        path: A `siyaq-model` file, such as the file `model` in a run's results.

    Returns:
        A model that can `infer` and `transform`. It lacks the attributes that describe the training
        documents: `doc_topics`, `assignments` and `trace`.

    Raises:
        SiyaqError: If the file is unreadable, invalid or from a later release.
    """
    from siyaq.io.archive import reject_invalid_content
    from siyaq.models.serialization import read_model_file

    stored = read_model_file(path)
    with reject_invalid_content(path, "model"):
        return get_model_class(stored.name).from_stored(stored)
