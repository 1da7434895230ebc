"""Tests of the manual's examples and generated pages. `mkdocs build --strict` checks its links."""

import re
import runpy
import shlex

import pandas as pd
import pytest
import yaml
from commands import run_siyaq

from siyaq.paths import RESOURCES, WORKFLOW
from siyaq.pipeline.config import resolve_config

DOCS_DIRECTORY = WORKFLOW / "docs"
STUDY_PAGE = DOCS_DIRECTORY / "user-guide/study.md"  # test_study.py runs it
PAGES = [WORKFLOW / "README.md", *sorted(set(DOCS_DIRECTORY.rglob("*.md")) - {STUDY_PAGE})]
PAGES_OUTSIDE_SITE = sorted(
    [*WORKFLOW.glob("*.md"), *WORKFLOW.glob("[ce]*/README.md"), *RESOURCES.glob("*/README.md")]
)


def read_code_blocks(page, *languages):
    blocks = re.findall(r"^```(\w+)\n(.*?)^```", page.read_text("utf-8"), re.DOTALL | re.MULTILINE)
    return [code for language, code in blocks if language in languages]


def read_anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8").lower(), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading).replace(" ", "-") for heading in headings]


def parametrize_pages(pages):
    return pytest.mark.parametrize("page", pages, ids=lambda page: str(page.relative_to(WORKFLOW)))


def run_checked(directory, *arguments):
    result = run_siyaq(directory, *arguments)
    assert result.returncode == 0, result.stderr


@pytest.fixture(scope="module")
def demo_directory(tmp_path_factory):
    directory = tmp_path_factory.mktemp("demo")
    run_checked(directory, "run", "all", "export", "--config", "models=[concept,lda]")
    return directory


@parametrize_pages([page for page in PAGES if read_code_blocks(page, "python")])
def test_python_examples_run(page, demo_directory, monkeypatch):
    monkeypatch.chdir(demo_directory)
    exec("\n".join(read_code_blocks(page, "python")), {})


@parametrize_pages([page for page in PAGES if read_code_blocks(page, "yaml")])
def test_config_examples_are_valid(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for block in read_code_blocks(page, "yaml"):
        # Validation requires the files that a config refers to.
        for path in re.findall(r"[\w/.-]+\.[a-z]{2,7}\b(?!\.)", re.sub(r"\S+://\S+", "", block)):
            (tmp_path / path).parent.mkdir(exist_ok=True, parents=True)
            (tmp_path / path).touch()
        assert resolve_config(yaml.safe_load(block))["name"]


@pytest.mark.parametrize("path", sorted(WORKFLOW.glob("examples/*.py")), ids=lambda path: path.name)
def test_example_runs(path, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    runpy.run_path(str(path))
    assert capsys.readouterr().out


def test_generated_pages_are_current():
    generator = runpy.run_path(str(DOCS_DIRECTORY / "generate_reference.py"))
    for page, expected in generator["render_pages"]().items():
        assert page.read_text("utf-8") == expected, "run python docs/generate_reference.py"


@parametrize_pages(PAGES_OUTSIDE_SITE)
def test_links_outside_site_resolve(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            assert anchor in read_anchors(target)


@pytest.mark.slow
def test_first_analysis_runs_end_to_end(tmp_path):
    posts = pd.read_json(RESOURCES / "demo/posts.jsonl", lines=True, dtype=False)
    posts[["date", "source", "text"]].to_excel(tmp_path / "posts.xlsx", index=False)
    page = DOCS_DIRECTORY / "getting-started/first-analysis.md"
    config_text = ""
    for block in read_code_blocks(page, "sh", "yaml"):
        if block.startswith("siyaq"):
            for line in block.splitlines():
                run_checked(tmp_path, *shlex.split(line)[1:])
        else:
            config_text += block
            (tmp_path / "siyaq.yaml").write_text(config_text, "utf-8")
    inferred = pd.read_csv(tmp_path / "topics.csv")
    assert len(inferred) == len(posts)
    on_oil = inferred[posts["text"].str.contains("barrel")]
    assert set(zip(on_oil["topic"], on_oil["topic_name"], strict=True)) == {(0, "Oil")}
