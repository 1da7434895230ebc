"""Fine-tuning of the default entity models on a user's labelled sentences."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from siyaq.annotation.names.examples import make_examples, retokenize_sentences
from siyaq.annotation.names.labelled import (
    LabelledSentence,
    collect_entity_types,
    read_labelled_sentences,
)
from siyaq.annotation.names.model import NameModel
from siyaq.annotation.names.storage import NameModels, load_default_model
from siyaq.annotation.names.tokens import LANGUAGES, detect_scripts
from siyaq.annotation.names.training import TOKENS_PER_BATCH, extend_features, train_model
from siyaq.errors import SiyaqError
from siyaq.io.files import StrPath
from siyaq.kernels.annotation.name_network import TAGS_PER_TYPE
from siyaq.utils.logging import logger

EPOCHS = 6
MIN_STEPS = 60
LEARNING_RATE_SCALE = 0.3
MIN_LANGUAGE_SHARE = 0.05  # of the sentences: a stray English line must not replace that model


def train_names(paths: Iterable[StrPath]) -> NameModels:
    """Fine-tune the default model of each language in some labelled sentences.

    A sentence's script decides its language. The word vectors are kept fixed.

    Args:
        paths: Files in BIO, OpenNLP or JSON Lines format.

    Returns:
        Models that find exactly the entity types in their language's sentences. Pass the path that
        their `save` method writes to `Annotator(names=path)`.

    Raises:
        SiyaqError: If a file is malformed or has no entity, if there are more than 50 types, or if
            no English, Arabic or Chinese sentence has an entity.
    """
    sentences = [sentence for path in paths for sentence in read_labelled_sentences(path)]
    sentences_by_language = defaultdict(list)
    for sentence in sentences:
        scripts = set(detect_scripts(sentence.tokens).tolist())
        # Arabic and Chinese sentences often contain Latin words, but not the reverse.
        if languages := [name for script, name in enumerate(LANGUAGES) if script in scripts]:
            sentences_by_language[languages[-1]].append(sentence)
    models = []
    for language, subset in sorted(sentences_by_language.items()):
        retokenized = retokenize_sentences(subset, language)
        if len(subset) >= MIN_LANGUAGE_SHARE * len(sentences) and collect_entity_types(retokenized):
            models.append(_fine_tune_model(load_default_model(language), retokenized))
        else:
            logger.warning(
                "The default entity model of %r is kept: its %d of %d labelled sentences are too "
                "few, or mark no names",
                *(language, len(subset), len(sentences)),
            )
    if not models:
        raise SiyaqError("The labelled sentences mark no names in English, Arabic or Chinese text")
    return NameModels(models)


def _fine_tune_model(model: NameModel, sentences: list[LabelledSentence]) -> NameModel:
    types = collect_entity_types(sentences)
    examples = make_examples(sentences, types)
    weights = model.output_weights[1:].reshape(len(model.types), TAGS_PER_TYPE, -1)
    weights_by_type = dict(zip(model.types, weights, strict=True))
    # A new type starts from the mean weights of the default types.
    output_weights = np.vstack(
        [model.output_weights[:1], *(weights_by_type.get(name, weights.mean(0)) for name in types)]
    )
    model = replace(model, types=types, output_weights=output_weights)
    model = extend_features(model, examples, min_count=2)
    steps_per_epoch = max(1, sum(len(example.forms) for example in examples) // TOKENS_PER_BATCH)
    return train_model(
        model, examples, max(EPOCHS, MIN_STEPS // steps_per_epoch), LEARNING_RATE_SCALE
    )
