"""Files of format version 1 still load, and no file makes a kernel index out of bounds."""

import io
import json
import zipfile
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest

import siyaq
from siyaq.annotation.annotator import Annotator
from siyaq.annotation.names.storage import NameModels
from siyaq.annotation.sentences.punkt import PunktModel
from siyaq.annotation.sentiment.classifier import SentimentClassifier
from siyaq.io.archive import read_archive, write_archive
from siyaq.lexicon.links import Links
from siyaq.models import get_model_class
from siyaq.samplers import training
from siyaq.senses import Senses

FIXTURE_DIRECTORY = Path(__file__).with_name("stored_v1")
EXPECTED = json.loads((FIXTURE_DIRECTORY / "answers.json").read_bytes())
STORED_MODELS = list(EXPECTED["topic_0"])
CORPUS = siyaq.Corpus.load(FIXTURE_DIRECTORY / "corpus")


@pytest.mark.parametrize("name", STORED_MODELS)
def test_version_1_topic_model_reproduces_inference(name):
    inferred = siyaq.load(FIXTURE_DIRECTORY / name).infer(EXPECTED["texts"])
    assert inferred["language"].tolist() == ["en", "en", "ar", "zh"]
    assert inferred["topic_0"].tolist() == pytest.approx(EXPECTED["topic_0"][name], abs=0.005)


def test_version_1_annotation_models_reproduce_predictions():
    annotator = Annotator(
        **{kind: FIXTURE_DIRECTORY / kind for kind in ("names", "sentences", "classifier")}
    )
    assert [(e.text, e.type) for e in annotator.annotate("زار مصر").entities] == [("مصر", "LOC")]
    annotation = annotator.annotate("The boat was quangish. The mgr. Lee was blorfy.")
    assert [sentence.sentiment for sentence in annotation.sentences] == ["positive", "negative"]


def use_topic_model(path):
    inferred = siyaq.load(path).infer(EXPECTED["texts"])
    proportions = inferred[inferred["status"] == "ok"].filter(like="topic_").to_numpy()
    assert proportions.sum(axis=1) == pytest.approx(1, abs=1e-3)


def use_classifier(path):
    classifier = SentimentClassifier.load(path)
    assert np.isfinite(classifier.compute_word_log_odds(["quangish"])).all()
    assert all(isinstance(code, str) for code in classifier.languages)


def use_entity_model(path):
    (model,) = NameModels.load(path).models
    model.find_entities(*model.encode_sentences([["زار", "مصر"], ["و"]]))


CONSUMERS = dict.fromkeys(STORED_MODELS, use_topic_model) | {
    "names": use_entity_model,
    "classifier": use_classifier,
    "sentences": lambda path: PunktModel.load(path)("mgr. Ask"),
    "corpus": lambda path: siyaq.LDA(2).fit(siyaq.Corpus.load(path), 1),
    "links": lambda path: siyaq.Concept(2, links=Links.load(path)).fit(CORPUS, 1),
    "senses": lambda path: siyaq.SEQ(2, senses=Senses.load(path)).fit(CORPUS, 1),
}


def generate_invalid_arrays(array):
    yield from (array.ravel()[:-1], array.ravel()[:0], array[None], np.append(array, array))
    if array.ndim:
        yield from (array[:-1], array[..., :-1], array[::-1], array.T)
    yield array.astype("U3")
    if array.dtype.kind != "U" and array.size:
        for value in (-1, 2**31 - 1, np.nan, 1e300):
            modified = array.astype(array.dtype if isinstance(value, int) else float)
            modified.flat[array.size // 2] = np.array(value).astype(modified.dtype)
            yield modified


def generate_invalid_json(value):
    """Yield copies of a JSON `value`, each with 1 node replaced or removed."""
    yield from (None, -1, "x", [[]])
    if isinstance(value, dict):
        for key, child in value.items():
            yield from (value | {key: invalid} for invalid in generate_invalid_json(child))
    elif isinstance(value, list) and value:
        yield value[1:]
        yield from ([invalid, *value[1:]] for invalid in generate_invalid_json(value[0]))


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("name", CONSUMERS)
def test_malformed_archive_is_rejected_or_safe_to_use(name, tmp_path, monkeypatch):
    """With NUMBA_BOUNDSCHECK=1, an index out of bounds raises IndexError here."""
    monkeypatch.setattr("os.fsync", lambda _: None)
    with zipfile.ZipFile(FIXTURE_DIRECTORY / name) as archive:
        kind = json.loads(archive.read("header.json"))["format"].removeprefix("siyaq-")
    header, arrays = read_archive(FIXTURE_DIRECTORY / name, kind, 1)
    variants = [
        (invalid, arrays) for invalid in generate_invalid_json(header) if isinstance(invalid, dict)
    ]
    for array_name, array in arrays.items():
        variants += [
            (header, arrays | {array_name: invalid}) for invalid in generate_invalid_arrays(array)
        ]
        variants += [(header, {other: a for other, a in arrays.items() if other != array_name})]
    CONSUMERS[name](FIXTURE_DIRECTORY / name)
    for variant in variants:
        write_archive(tmp_path / name, kind, 1, *variant)
        with suppress(siyaq.SiyaqError):
            CONSUMERS[name](tmp_path / name)


def test_load_rejects_file_path_in_settings(tmp_path):
    (tmp_path / "private").write_text("a secret,of mine")
    header, arrays = read_archive(FIXTURE_DIRECTORY / "tree", "model", 1)
    header["settings"]["constraints"] = str(tmp_path / "private")
    write_archive(tmp_path / "model", "model", 1, header, arrays)
    with pytest.raises(siyaq.SiyaqError, match=r"unknown setting, constraints$"):
        siyaq.load(tmp_path / "model")


def test_read_archive_rejects_shape_smaller_than_data(tmp_path):
    write_archive(tmp_path / "a", "test", 1, {}, {"a": np.arange(9000)})
    (tmp_path / "a").write_bytes((tmp_path / "a").read_bytes().replace(b"(9000,)", b"(1000,)"))
    with pytest.raises(siyaq.SiyaqError, match="damaged"):
        read_archive(tmp_path / "a", "test", 1)


def test_read_archive_rejects_shape_larger_than_data(tmp_path):
    member = io.BytesIO()
    array_header = {"descr": "<f8", "fortran_order": False, "shape": (10**14,)}
    np.lib.format.write_array_header_1_0(member, array_header)
    write_archive(tmp_path / "a", "test", 1, {}, {})
    with zipfile.ZipFile(tmp_path / "a", "a") as archive:
        archive.writestr("a.npy", member.getvalue())
    with pytest.raises(siyaq.SiyaqError, match="damaged"):
        read_archive(tmp_path / "a", "test", 1)


def test_archive_round_trips_lone_surrogate_and_compressible_array(tmp_path, monkeypatch):
    monkeypatch.setattr("siyaq.io.files.MIN_EXPANSION_LIMIT", 1000)
    write_archive(tmp_path / "a", "test", 1, {"cut": "\ud83d"}, {"a": np.zeros(10**5)}, True)
    header, arrays = read_archive(tmp_path / "a", "test", 1)
    assert (header["cut"], arrays["a"].tolist()) == ("\ud83d", [0] * 10**5)


@pytest.mark.parametrize("name", STORED_MODELS)
def test_transform_rejects_different_vocabulary(name):
    other = siyaq.Corpus.from_tokens([[f"w{n}" for n in range(len(CORPUS.vocabulary))]])
    with pytest.raises(siyaq.SiyaqError, match="another vocabulary"):
        siyaq.load(FIXTURE_DIRECTORY / name).transform(other)


@pytest.mark.parametrize("name", ["concept", "tree"])
def test_fit_ignores_checkpoint_after_links_change(name, tmp_path, monkeypatch):
    links = Links.load(FIXTURE_DIRECTORY / "links")
    fewer_links = Links.from_entries(links.get_entries()[:3])
    save = training.Trainer._save_checkpoint

    def save_then_interrupt(self, checkpoint):
        save(self, checkpoint)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(training, "CHECKPOINT_SECONDS", 0)
        patch.setattr(training.Trainer, "_save_checkpoint", save_then_interrupt)
        get_model_class(name)(2, links=links).fit(CORPUS, 3, checkpoint=tmp_path / "checkpoint")
    model = get_model_class(name)(2, links=fewer_links)
    expected = model.fit(CORPUS, 3).doc_topics
    assert np.array_equal(
        model.fit(CORPUS, 3, checkpoint=tmp_path / "checkpoint").doc_topics, expected
    )
