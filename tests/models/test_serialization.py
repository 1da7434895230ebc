import json
import pickle
from contextlib import suppress
from pathlib import Path
from zipfile import ZipFile

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from planted import generate_documents

import siyaq
from siyaq.io.archive import read_archive, write_archive

DOCS, _ = generate_documents()
TEXTS = [" ".join(doc) for doc in DOCS]


@pytest.fixture(scope="module")
def model():
    return siyaq.LDA(4).fit(siyaq.Corpus.from_tokens(DOCS), 50)


@pytest.fixture(scope="module")
def model_path(model, tmp_path_factory):
    path = tmp_path_factory.mktemp("models") / "model"
    model.save(path)
    return path


def test_loaded_model_infers_training_topics(model, model_path):
    inferred = siyaq.load(model_path).infer(TEXTS)
    assert inferred.equals(model.infer(TEXTS))
    assert list(inferred)[:5] == ["id", "language", "status", "tokens", "topic_0"]
    assert inferred.filter(like="topic_").to_numpy() == pytest.approx(model.doc_topics, abs=0.1)


@pytest.mark.parametrize("name", ["doc_topics", "assignments"])
def test_loaded_model_rejects_document_attributes(model_path, name):
    with pytest.raises(siyaq.SiyaqError, match="use `infer`"):
        getattr(siyaq.load(model_path), name)


def test_infer_is_independent_of_batch_and_threads(model_path, monkeypatch):
    monkeypatch.setattr("siyaq.models.inference.TOKENS_PER_TASK", 500)
    loaded = siyaq.load(model_path)
    loaded.threads = 3
    batch = loaded.infer(TEXTS).drop(columns="id")
    for row in (0, 57, 199):
        assert loaded.infer(TEXTS[row]).drop(columns="id").iloc[0].equals(batch.iloc[row])


def test_infer_flags_text_without_known_words(model):
    inferred = model.infer(["zebra", None, "", TEXTS[0]], ids=["007", "b", "c", "d"])
    assert inferred["id"].tolist() == ["007", "b", "c", "d"]
    assert (inferred["status"] == "ok").tolist() == [False, False, False, True]
    assert inferred["topic_0"].isna().tolist() == [True, True, True, False]
    assert model.infer([]).shape == (0, 8)


def test_transform_rejects_other_vocabulary(model):
    with pytest.raises(siyaq.SiyaqError, match="vocabulary"):
        model.transform(siyaq.Corpus.from_tokens([["t3w1"]]))


def test_save_is_deterministic(model_path, tmp_path):
    siyaq.load(model_path).save(tmp_path / "copy")
    assert (tmp_path / "copy").read_bytes() == model_path.read_bytes()


@given(st.floats(0, 1, exclude_max=True), st.integers(1, 255), st.booleans())
def test_load_detects_truncation_and_corruption(model, model_path, position, xor_mask, truncate):
    content = bytearray(model_path.read_bytes())
    offset = int(position * len(content))
    content[offset] ^= xor_mask
    corrupt_path = model_path.with_name("corrupt")
    corrupt_path.write_bytes(content[:offset] if truncate else content)
    with suppress(siyaq.SiyaqError):
        loaded = siyaq.load(corrupt_path)
        assert not truncate
        assert (loaded.word_topic == model.word_topic).all()
        assert loaded.vocabulary == model.vocabulary


@pytest.mark.parametrize(
    ("header", "arrays", "message"),
    [
        ({"version": 3}, {}, "format version 3.*upgrade"),
        ({"format": "siyaq-corpus"}, {}, "not a Siyaq model"),
        ({"model": "os.system"}, {}, "not a valid model"),
        ({}, {"alphas": np.ones(3)}, "alpha for each topic"),
        ({}, {"counts": np.array([[10**6], [0], [1]])}, "not a valid model"),
        ({}, {"counts": np.array([[0], [0], [-1]])}, "negative"),
    ],
)
def test_load_rejects_newer_or_inconsistent_file(model_path, tmp_path, header, arrays, message):
    valid_header, valid_arrays = read_archive(model_path, "model", 2)
    write_archive(tmp_path / "model", "model", 2, valid_header | header, valid_arrays | arrays)
    with pytest.raises(siyaq.SiyaqError, match=message):
        siyaq.load(tmp_path / "model")


def test_load_never_unpickles(tmp_path):
    class Marker:
        def __reduce__(self):
            return (tmp_path / "ran").touch, ()

    with ZipFile(tmp_path / "model", "w") as archive:
        archive.writestr("header.json", json.dumps({"format": "siyaq-model", "version": 1}))
        with archive.open("alphas.npy", "w") as member:
            np.save(member, np.array([Marker()]))
        archive.writestr("counts.npy", pickle.dumps(Marker()))
    with pytest.raises(siyaq.SiyaqError, match="damaged"):
        siyaq.load(tmp_path / "model")
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("name", ["curated", "updated"])
def test_version_2_model_reproduces_names_and_inference(name):
    directory = Path(__file__).parents[1] / "faults/stored_v2/model"
    answers = json.loads((directory / "answers.json").read_bytes())
    model, expected = siyaq.load(directory / name), answers["models"][name]
    assert model.topic_names == expected["names"]
    shares = model.infer(answers["texts"])["topic_1"].fillna(-1).tolist()
    assert shares == pytest.approx(expected["topic_1"], abs=0.005)
