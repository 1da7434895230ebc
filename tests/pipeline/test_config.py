import json
import subprocess
import sys

import pytest

from siyaq.errors import SiyaqError
from siyaq.io.config_file import read_config
from siyaq.models import MODELS, get_model_class
from siyaq.paths import WORKFLOW
from siyaq.pipeline.config import get_default_models, list_model_fits, resolve_config

SOURCE = {"source": {"path": "data/My posts.v2.CSV.gz"}}


def test_demo_settings_do_not_apply_with_a_source():
    config = resolve_config(SOURCE)
    assert config["source"] == {"path": "data/My posts.v2.CSV.gz", "tokenized": False}
    assert (config["name"], config["topics"], config["seeds"]) == ("My-posts.v2", "auto", [1])
    for key, value in read_config(WORKFLOW / "config/demo.yaml").items():
        assert config.get(key) != value


def test_settings_without_a_source_adjust_the_demo():
    config = resolve_config({"topics": [3]})
    assert (config["name"], config["topics"]) == ("demo", [3])


def test_unambiguous_values_are_coerced():
    given = {"name": 2024, "topics": "30", "seeds": None, "models": "LDA", "iterations": 1e3}
    source = {"url": "mysql://me@host/news?ssl_ca=a/b", "tokenized": "True", "keep": "author"}
    config = resolve_config(given | {"source": source, "lda": {"beta": "1e-3"}})
    assert [config[key] for key in given] == ["2024", [30], [1], ["lda"], 1000]
    assert config["lda"] == {"beta": 0.001}
    assert config["source"] == source | {"tokenized": True, "keep": ["author"]}
    assert resolve_config({"source": source})["name"] == "news"


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({}, [("mixture", "auto", 1)]),
        ({"topics": "Auto", "seeds": [2, 3]}, [("mixture", "auto", 2)]),
        ({"topics": 5}, [("lda", 5, 1)]),
        ({"models": ["lda"]}, [("lda", 20, 1)]),
        ({"seed_words": [["oil"]]}, [("lda", 20, 1)]),
        ({"models": ["lda", "mixture"], "topics": 5}, [("lda", 5, 1), ("mixture", "auto", 1)]),
    ],
)
def test_settings_determine_the_fits(settings, expected):
    config = resolve_config(SOURCE | settings)
    fits = list_model_fits(config, config.get("models", ["lda"]))
    assert [tuple(fit.values()) for fit in fits] == expected


@pytest.mark.parametrize("model", sorted(set(MODELS) - {"mixture", "updated"}))
def test_every_model_accepts_the_priors(model):
    block = resolve_config(SOURCE | {model: {"alpha": 3, "optimize_interval": 0}})[model]
    assert get_model_class(model)(topics=2, **block).settings["alpha"] == 3


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"topcs": [5]}, "Unknown setting topcs: did you mean topics?"),
        ({"source": {"path": "a.csv", "encodng": "gbk"}}, "did you mean source.encoding?"),
        ({"source": {"path": "a.csv", "topics": 5}}, "source.topics: it belongs at the top level"),
        ({"encoding": "gbk"}, "it belongs under source"),
        ({"topics": ["many"]}, "topics must be an integer, not 'many'"),
        ({"topics": [0]}, "minimum of 1"),
        ({"models": ["bert"]}, "one of mixture, lda"),
        ({"timezone": "Asia/Riyad"}, "did you mean Asia/Riyadh?"),
        ({"lda": {"beta": float("nan")}}, "lda.beta must be a number"),
        ({"stopwords": {"words": [False]}}, "put it in quotes"),
        ({"stopwords": {"files": "gone.txt"}}, "stopwords.files names gone.txt"),
        ({"source": None}, "either a path or a url"),
        ({"source": {"path": "a.csv", "query": "SELECT 1"}}, "source.query is for a database"),
        ({"source": {"path": "a.csv", "encoding": "hex"}}, "source.encoding 'hex' is not known"),
        *(
            ({"name": name}, "The setting name cannot be")
            for name in ["..", "../up", "/tmp/x", "a/b", "", "a\n", "{x}", "-x"]
        ),
    ],
)
def test_invalid_setting_is_named(settings, cause):
    with pytest.raises(SiyaqError) as raised:
        resolve_config(SOURCE | settings)
    assert cause in str(raised.value)


@pytest.mark.parametrize(
    "source",
    [
        {"url": "mysql+pymysql://me:secret@host/db"},
        {"url": "mysql://me:a@/secret@host/db", "tabel": "x"},
        {"url": "mysql://me@host/db?passwd=secret"},
        {"url": "mysql://me@host/db", "password": "secret"},
        {"path": "mysql://me:secret@host/db"},
        "mysql://me:secret@host/db",
    ],
)
def test_password_is_rejected_and_not_echoed(source):
    with pytest.raises(SiyaqError, match="SIYAQ_DB_PASSWORD") as raised:
        resolve_config({"source": source})
    assert "secret" not in str(raised.value)


@pytest.mark.parametrize(
    "text", ["\ufeffname: نفط\r\ntopics: [5]\r\n", '{\n\t"name": "نفط",\n\t"topics": [5]\n}']
)
def test_read_config_accepts_bom_crlf_and_json(tmp_path, text):
    (tmp_path / "a").write_bytes(text.encode())
    assert read_config(tmp_path / "a") == {"name": "نفط", "topics": [5]}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("topics: [5]\nname: a\ntopics: [6]\n", "line 3: topics is set a second time"),
        ("source:\n\tpath: a.csv\n", "line 2 is not valid YAML: it is indented with a tab"),
        ("name: 2024-13-45\n", "is not valid YAML"),
        ("# nothing\n", "holds no settings"),
        ("a: " + "[" * 21 + "]" * 21, "nested more than 20 deep"),
        ("a: &a [*a]", "200,000 values"),
        (
            "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40)),
            "200,000 values",
        ),
    ],
    ids=range(7),
)
def test_read_config_names_the_error(tmp_path, text, cause):
    (tmp_path / "a").write_text(text)
    with pytest.raises(SiyaqError, match=cause):
        read_config(tmp_path / "a")


@pytest.mark.parametrize(
    ("counts", "model"),
    [({"en": 95, "ar": 5}, "concept"), ({"en": 96, "ar": 4}, "lda"), ({"en": 9, "und": 9}, "lda")],
)
def test_default_model_depends_on_languages(tmp_path, counts, model):
    (tmp_path / "counts").write_text(json.dumps(counts))
    assert get_default_models(tmp_path / "counts") == [model]


def test_uncommented_template_is_valid(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "curation.yaml").touch()
    (tmp_path / "january.model").touch()
    lines = (WORKFLOW / "config/template.yaml").read_text().splitlines()[2:]
    kept = [line for line in lines if "url:" not in line and "table:" not in line]
    settings = [line.replace("# ", "", 1) if ": " in line else line for line in kept]
    uncommented = [
        new if old.lstrip()[:1] == "#" else old for old, new in zip(kept, settings, strict=True)
    ]
    (tmp_path / "a").write_text("\n".join(uncommented))
    config = resolve_config(read_config(tmp_path / "a"))
    assert (config["timezone"], config["source"]["keep"]) == ("Asia/Riyadh", ["source", "author"])


def test_snakefile_imports_no_heavy_library(tmp_path):
    def list_imports(snakefile):
        command = ["-X", "importtime", "-m", "snakemake", "-s", snakefile, "--list-rules"]
        run = subprocess.run(
            [sys.executable, *command], cwd=tmp_path, capture_output=True, text=True, check=True
        )
        return {line.rpartition("|")[2].strip() for line in run.stderr.splitlines()}

    (tmp_path / "empty").touch()  # Slurm's plugin, if it is installed, brings pandas by itself
    imported = list_imports(WORKFLOW / "Snakefile") - list_imports("empty")
    assert "siyaq.pipeline.config" in imported
    assert not imported & {"numba", "pyarrow", "sklearn", "nltk"}
