"""Write a small fixture of each stored format, from model-written text, and its expected output.

Run it once for each new format version, into a new directory: later releases must load old files.

    python tests/faults/write_stored.py tests/faults/stored_v2
"""

import json
import sys
from pathlib import Path

import numpy as np

from siyaq.annotation.names.storage import NameModels
from siyaq.annotation.names.training import NetworkSize, initialize_model
from siyaq.annotation.sentences.punkt import PunktModel
from siyaq.annotation.sentiment.training import SentimentExample, train_classifier
from siyaq.lexicon.linking import find_links
from siyaq.models import MODELS, create_model, load
from siyaq.senses import Senses
from siyaq.text import preprocess

# 2 subjects in 3 languages. "bank" has a different sense in each subject.
SUBJECTS = [
    ["bank money loan price market", "مال قرض سعر سوق", "货币 贷款 价格 市场"],
    ["bank river water fish boat", "نهر ماء سمك قارب", "河流 水 鱼 船"],
]
TEXTS = ["A loan from the bank", "Fish by the river bank", "سعر القرض", "河流 鱼"]


def write_topic_models(directory):
    rng = np.random.default_rng(0)
    posts = [
        (" ".join(rng.choice(words.split(), 8)), language)
        for subject in SUBJECTS * 40
        for words, language in zip(subject, ("en", "ar", "zh"), strict=True)
    ]
    corpus, _ = preprocess(*zip(*posts, strict=True))
    corpus.save(directory / "corpus")
    find_links(corpus).save(directory / "links")
    Senses.induce(corpus).save(directory / "senses")
    proportions = {}
    for name in [name for name in MODELS if "base" not in MODELS[name].needs]:
        inputs = {input_name: directory / input_name for input_name in ("links", "senses")}
        settings = {} if MODELS[name].finds_topic_count else {"topics": 2}
        create_model(name, inputs, **settings).fit(corpus, 100).save(directory / name)
        proportions[name] = (
            load(directory / name).infer(TEXTS)["topic_0"].astype(float).round(4).tolist()
        )
    return {"texts": TEXTS, "topic_0": proportions}


def write_annotation_models(directory):
    PunktModel.train(["Ask the mgr. about it. It is late. Call the mgr. at home."] * 30).save(
        directory / "sentences"
    )
    examples = [
        SentimentExample(f"the {noun} was {word}", label, "en")
        for noun in ("boat", "loan", "river", "market", "fish", "price") * 5
        for word, label in (("quangish", "positive"), ("blorfy", "negative"))
    ]
    train_classifier(examples).save(directory / "classifier")
    write_name_models(directory)


def write_name_models(directory):
    """Write fixed weights, without training, that tag 1 word of each language as a location."""
    models = []
    for language, word in ("en", "egypt"), ("ar", "مصر"), ("zh", "+京"):
        model = initialize_model(language, ["LOC"], [word], NetworkSize(8, 32, [1]))
        for array in model.get_dense_weights().values():
            array[...] = 0
        model.word_vectors[1, 0], model.input_weights[0, 0] = 64, 1
        model.output_weights[4, 0], model.output_weights[0, -1] = 1, 1
        models.append(model)
    NameModels(models).save(directory / "names")


if __name__ == "__main__":
    output_directory = Path(sys.argv[1])
    output_directory.mkdir()
    write_annotation_models(output_directory)
    expected_json = json.dumps(write_topic_models(output_directory), ensure_ascii=False)
    (output_directory / "answers.json").write_text(expected_json + "\n", "utf-8")
