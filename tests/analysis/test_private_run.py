"""Searches the bytes of every file that a private run produces for passing on."""

import json
import shutil
from zipfile import ZipFile, is_zipfile

import pytest
from commands import get_error_line, run_siyaq
from report_data import read_report_text

from siyaq.paths import RESOURCES

MODEL_DIRECTORY = "results/whistleblowers/models/lda/k2/seed1"
SECRETS = {
    "source and run name": "whistleblowers",
    "word repeated in 1 post": "zorbling",
    "word in copies of 1 post": "quaxel",
    "English person": "okonkwo",
    "Arabic person": "خالد",
    "Chinese person": "姚明",
    "gloss of a person": "yao ming",
    "lower-case author": "vexmoor",
    "seed word": "plimsoll",
    "anchor word of an unused topic name": "grobnik",
}


def create_posts():
    lines = (RESOURCES / "demo/posts.jsonl").read_text("utf-8").splitlines()[::4]
    texts = [json.loads(line)["text"] for line in lines]
    texts += ["The oil of the " + "zorbling and the " * 40, *["The " + "quaxel and the " * 40] * 9]
    for index in range(1, 9):  # `index` makes the posts distinct
        texts.append("Mr Daniel Okonkwo said that vexmoor sold oil. " * (index + 3))
        texts.append("وقال خالد بن أحمد إن أسعار النفط ارتفعت. " * (index + 3))
        texts.append("姚明表示，石油价格上涨。" * (index + 3))
    return [{"id": f"d{i}", "text": text, "user": "@vexmoor_77"} for i, text in enumerate(texts)]


def run_workflow(directory, targets, **report):
    config = {
        "name": "whistleblowers",
        "source": {"path": "whistleblowers.jsonl", "keep": ["user"]},
        "models": ["lda"],
        "topics": [2],
        "iterations": 30,
        "pruning": {"min_posts": 1},
        "phrases": {"words": ["Daniel Okonkwo"]},
        "seed_words": [["oil", "plimsoll"]],
        "topic_names": {
            "Okonkwo affair": ["vexmoor", "Daniel Okonkwo"],
            "Lost": ["oil", "grobnik"],
        },
        "report": report,
    }
    (directory / "config.json").write_text(json.dumps(config))
    return run_siyaq(directory, "run", *targets, "--configfile", "config.json")


def find_secrets(directory):
    """Return, for each shareable file, the kinds of secret that it contains."""
    results = directory / "results/whistleblowers"
    paths = [results / "report.html"]
    paths += [path for path in results.glob("**/spreadsheets/*") if not path.name.startswith(".")]
    paths += [path for path in results.glob("figures/*") if path.suffix in (".csv", ".svg")]
    secrets_by_file = {}
    for path in paths:
        content = read_report_text(path).encode() if path.suffix == ".html" else path.read_bytes()
        if is_zipfile(path):
            with ZipFile(path) as archive:
                content = b"".join(
                    name.encode() + archive.read(name) for name in archive.namelist()
                )
        found = {kind for kind, secret in SECRETS.items() if secret.encode() in content.lower()}
        secrets_by_file[f"figures/{path.name}" if path.parent.name == "figures" else path.name] = (
            found
        )
    return secrets_by_file


@pytest.fixture(scope="module")
def private_project(tmp_path_factory):
    directory = tmp_path_factory.mktemp("private")
    lines = (json.dumps(post) + "\n" for post in create_posts())
    (directory / "whistleblowers.jsonl").write_text("".join(lines))
    process = run_workflow(directory, ["all", "export"], private=True, annotations=False)
    assert process.returncode == 0, process.stderr
    assert "omits the topic name “Okonkwo affair”" in process.stderr
    return directory


def test_private_run_leaks_no_secret(private_project):
    names = "report.html", "topics.csv", "posts.csv", "workbook.xlsx"
    secrets_by_file = find_secrets(private_project)
    assert {*names, "figures/topics.csv", "figures/topics.svg"} <= secrets_by_file.keys()
    assert not any(secrets_by_file.values()), secrets_by_file
    assert "oil" in (private_project / MODEL_DIRECTORY / "spreadsheets/topics.csv").read_text(
        "utf-8"
    )
    assert not [*private_project.rglob("pyldavis.json"), *private_project.rglob("state.gz")]


def test_public_run_contains_every_secret(private_project, tmp_path):
    shutil.copytree(private_project, tmp_path, dirs_exist_ok=True)
    process = run_workflow(tmp_path, ["all", f"{MODEL_DIRECTORY}/spreadsheets/workbook.xlsx"])
    assert process.returncode == 0, process.stderr
    assert find_secrets(tmp_path)["report.html"] == set(SECRETS)
    top_words = (tmp_path / MODEL_DIRECTORY / "spreadsheets/topics.csv").read_text("utf-8")
    for word in ("zorbling", "quaxel", "Daniel Okonkwo", "vexmoor", "خالد", "姚明"):
        assert word in top_words


@pytest.mark.parametrize("name", ["pyldavis.json", "mallet/state.gz"])
def test_private_run_rejects_unfiltered_export(private_project, name):
    path = f"{MODEL_DIRECTORY}/{name}"
    process = run_workflow(private_project, [path], private=True, annotations=False)
    assert "`report.private` is true" in get_error_line(process)
    assert not (private_project / path).exists()
