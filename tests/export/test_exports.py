"""The `export` target, checked with the programs that read its files."""

import csv
import gzip
import json
import os
import shutil
import subprocess
from datetime import datetime
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pytest
from commands import run_siyaq

from siyaq import load
from siyaq.export import pyldavis, workbook
from siyaq.export.sheets import Sheet
from siyaq.export.training_state import TrainingState
from siyaq.paths import RESOURCES

TOPICS = 4
EDGE_CASE_TEXTS = {
    "007": "=1+1 oil prices",
    "1e5": "<r><t>oil</t></r>",
    "post 3": "Q&A on oil\x03 prices, Q&A on oil exports, Q&A on crude",
    "1234567890123456789": "",
    "long": "oil " * 10_000,
    "brand": "أطلقت Q&A شبكة النفط في المدينة",
}
CONFIG = f"""
name: run
source: {{path: posts.jsonl, keep: [status]}}
models: [lda]
topics: [{TOPICS}]
iterations: 30
phrases: {{words: [oil prices]}}
timezone: Asia/Dubai
"""


@pytest.fixture(scope="module")
def posts():
    lines = (RESOURCES / "demo/posts.jsonl").read_text(encoding="utf-8").splitlines()[::2]
    rows = [{"id": f"d{n}", "text": json.loads(line)["text"]} for n, line in enumerate(lines)]
    rows += [{"id": id_, "text": text} for id_, text in EDGE_CASE_TEXTS.items()]
    rows.append({"id": "copy", "text": rows[0]["text"]})
    return [row | {"status": "-5", "date": "2024-03-05T22:30:00Z"} for row in rows]


@pytest.fixture(scope="module")
def model_directory(tmp_path_factory, posts):
    project_directory = tmp_path_factory.mktemp("export")
    (project_directory / "posts.jsonl").write_text("".join(json.dumps(row) + "\n" for row in posts))
    (project_directory / "config.yaml").write_text(CONFIG)
    run = run_siyaq(project_directory, "run", "export", "--configfile", "config.yaml")
    assert run.returncode == 0, run.stderr
    return project_directory / f"results/run/models/lda/k{TOPICS}/seed1"


@pytest.fixture(scope="module")
def shares(model_directory):
    return (
        pd.read_parquet(model_directory / "doc_topics.parquet")
        .set_index("id")
        .filter(like="topic_")
    )


@pytest.fixture(scope="module")
def training_shares(shares):
    return shares.dropna().drop("copy")


@pytest.fixture(scope="module")
def state(model_directory):
    with gzip.open(model_directory / "mallet/state.gz", "rt", encoding="utf-8") as file:
        return [line.rstrip("\n").split(" ") for line in file]


def test_posts_csv_has_bom_and_escapes_formulas(model_directory, posts, shares):
    path = model_directory / "spreadsheets/posts.csv"
    assert path.read_bytes().startswith(b"\xef\xbb\xbf")
    with path.open(encoding="utf-8-sig", newline="") as file:
        rows = {row["id"]: row for row in csv.DictReader(file)}
    assert list(rows) == [post["id"] for post in posts]
    assert rows["007"]["text"] == "'=1+1 oil prices"
    assert rows["brand"]["text"] == EDGE_CASE_TEXTS["brand"]
    assert (rows["007"]["status"], rows["007"]["source_status"]) == ("ok", "-5")
    assert rows["1234567890123456789"]["topic_0"] == ""
    assert float(rows["d5"]["topic_2"]) == pytest.approx(shares.loc["d5", "topic_2"], abs=1e-6)
    assert int(rows["d5"]["main_topic"]) == shares.loc["d5"].argmax()


def test_private_spreadsheets_omit_post_columns(model_directory, shares, tmp_path):
    shutil.copytree(model_directory.parents[5], tmp_path, dirs_exist_ok=True)
    (tmp_path / "config.yaml").write_text(CONFIG + "report: {private: true}")
    sheets = model_directory.relative_to(model_directory.parents[5]) / "spreadsheets"
    run = run_siyaq(tmp_path, "run", str(sheets / "workbook.xlsx"), "--configfile", "config.yaml")
    assert run.returncode == 0, run.stderr
    book = pd.read_excel(tmp_path / sheets / "workbook.xlsx", sheet_name=None)
    assert list(book) == ["Topics", "Words", "Posts"]
    for table in (book["Posts"], pd.read_csv(tmp_path / sheets / "posts.csv")):
        assert not {"id", "text", "date", "source_status"} & set(table)
        assert np.allclose(table[shares.columns], shares, atol=1e-5, equal_nan=True)


def test_workbook_stores_text_as_text(model_directory, posts, shares):
    book = openpyxl.load_workbook(model_directory / "spreadsheets/workbook.xlsx")
    assert book.sheetnames == ["Topics", "Words", "Posts", "Names", "Quotations"]
    assert not [c for sheet in book for row in sheet for c in row if c.data_type == "f"]
    header, *values = book["Posts"].values
    rows = {row[0]: dict(zip(header, row, strict=True)) for row in values}
    assert list(rows) == [post["id"] for post in posts]
    assert rows["007"]["text"] == "=1+1 oil prices"
    assert rows["1e5"]["text"].strip() == EDGE_CASE_TEXTS["1e5"]
    assert len(rows["long"]["text"]) == workbook.MAX_CELL_LENGTH
    assert rows["007"]["date"] == datetime(2024, 3, 6, 2, 30)
    assert rows["007"]["sentiment"] in ("positive", "negative", "neutral")
    topics = list(book["Topics"].values)[1:]
    assert [row[2] for row in topics] == pytest.approx(shares.mean().tolist(), abs=1e-5)


@pytest.mark.parametrize(("rows", "sizes"), [(0, [0]), (4, [2, 2]), (5, [2, 2, 1])])
def test_workbook_splits_rows_beyond_sheet_limit(tmp_path, monkeypatch, rows, sizes):
    monkeypatch.setattr(workbook, "MAX_SHEET_ROWS", 2)
    sheet = Sheet(["n"], rows, ([pa.array(range(n, min(n + 3, rows)))] for n in range(0, rows, 3)))
    workbook.write_workbook({"Posts": sheet}, tmp_path / "book.xlsx")
    actual = [list(page.values)[1:] for page in openpyxl.load_workbook(tmp_path / "book.xlsx")]
    assert list(map(len, actual)) == sizes
    assert [n for page in actual for (n,) in page] == list(range(rows))


def test_workbook_round_trips_every_cell_type(tmp_path):
    rows = [
        (" a <b> & \n", True, datetime(1969, 12, 31, 23, 59, 59), -3, 1.5e-7),
        (None, None, None, None, None),
        ("_x0041_", False, datetime(1899, 1, 2), 2**40, 0.25),
    ]
    workbook.write_workbook({"Cells": Sheet.from_rows(list("abcde"), rows)}, tmp_path / "book.xlsx")
    page = openpyxl.load_workbook(tmp_path / "book.xlsx", read_only=True)["Cells"]
    assert page.calculate_dimension() == "A1:E4"
    # openpyxl leaves Excel's escapes as they are.
    stored_row = ("_x005F_x0041_", False, "1899-01-02 00:00:00", 2**40, 0.25)
    assert list(page.values) == [tuple("abcde"), *rows[:2], stored_row]


def prepare_pyldavis(arguments):
    """Follow the recipe in the manual."""
    import pyLDAvis

    return pyLDAvis.prepare(
        **arguments, mds=lambda topics: pyLDAvis.js_PCoA(topics).real, n_jobs=1, lambda_step=0.5
    )


@pytest.mark.filterwarnings("ignore")
def test_pyldavis_viewer_highlights_topic_of_hovered_word(model_directory, tmp_path):
    if not (chromium := shutil.which("chromium")):
        pytest.skip("needs chromium on PATH")
    import pyLDAvis
    from playwright.sync_api import sync_playwright
    from pyLDAvis import urls

    arguments = json.loads((model_directory / "pyldavis.json").read_bytes())
    prepared = prepare_pyldavis(arguments)
    probabilities = np.array(arguments["topic_term_dists"])
    expected = probabilities.T * prepared.topic_coordinates["Freq"].to_numpy()
    expected_topics = dict(zip(arguments["vocab"], expected.argmax(axis=1), strict=True))
    pyLDAvis.save_html(
        prepared,
        str(tmp_path / "topics.html"),
        d3_url=Path(urls.D3_LOCAL).as_uri(),
        ldavis_url=Path(urls.LDAVIS_LOCAL).as_uri(),
        ldavis_css_url=Path(urls.LDAVIS_CSS_LOCAL).as_uri(),
    )
    flags = ["--disable-quic", "--disable-background-networking", "--disable-component-update"]
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium, args=flags).new_page()
        page.goto((tmp_path / "topics.html").as_uri())
        page.wait_for_selector("text.terms")
        for label in page.locator("text.terms").all()[:3]:
            label.dispatch_event("mouseover")
            page.wait_for_function("d3.selectAll('.dot').nodes().every(dot => !dot.__transition)")
            radii = [float(dot.get_attribute("r")) for dot in page.locator("circle.dot").all()]
            assert np.argmax(radii) == expected_topics[label.text_content()]


@pytest.mark.filterwarnings("ignore")
def test_pyldavis_topic_sizes_are_unchanged_by_pooling(model_directory, tmp_path, monkeypatch):
    monkeypatch.setattr(pyldavis, "MAX_DOC_TOPIC_CELLS", 50)
    model_files = [
        model_directory / name for name in ("model", "doc_topics.parquet", "assignments.npy")
    ]
    corpus_files = [
        model_directory.parents[3] / "preprocess" / name for name in ("corpus", "rows.parquet")
    ]
    pyldavis.write_pyldavis(
        TrainingState(*model_files, *corpus_files, model_directory.parents[3] / "selection.json"),
        tmp_path / "pooled.json",
    )
    unpooled, pooled = (
        json.loads(path.read_bytes())
        for path in (model_directory / "pyldavis.json", tmp_path / "pooled.json")
    )
    assert len(pooled["doc_lengths"]) < len(unpooled["doc_lengths"]) / 5
    assert len(set(unpooled["vocab"])) == len(unpooled["vocab"])
    assert {"oil_prices", "Q&A/en", "Q&A/ar"} <= {
        word.replace("Oil", "oil") for word in unpooled["vocab"]
    }
    views = [prepare_pyldavis(data) for data in (unpooled, pooled)]
    sizes = [view.topic_coordinates["Freq"].tolist() for view in views]
    assert sizes[0] == pytest.approx(sizes[1], abs=1e-3)
    assert views[0].topic_coordinates["topics"].tolist() == list(range(1, TOPICS + 1))
    assert json.loads(views[0].to_json())["tinfo"]["Term"]


def test_mallet_tables_load_in_little_mallet_wrapper(model_directory, training_shares):
    import little_mallet_wrapper as wrapper

    model, mallet = load(model_directory / "model"), model_directory / "mallet"
    actual = wrapper.load_topic_distributions(mallet / "doc-topics.txt")
    assert np.allclose(actual, training_shares)
    keys = wrapper.load_topic_keys(mallet / "topic-keys.txt")
    weights = wrapper.load_topic_word_distributions(mallet / "topic-word-weights.txt")
    for topic, counts in enumerate(model.word_topic.T + model.fitted_beta):
        reported = [weights[topic][word] for word in keys[topic]]
        assert reported == pytest.approx(np.sort(counts[counts > 1])[::-1][:20] / counts.sum())


def test_mallet_documents_are_named_by_id_and_deduplicated(model_directory, training_shares):
    lines = (model_directory / "mallet/doc-topics.txt").read_text(encoding="utf-8").splitlines()
    names = [id_.replace(" ", "%20") for id_ in training_shares.index]
    assert [line.split()[:2] for line in lines] == [[str(n), name] for n, name in enumerate(names)]
    top_entry = (
        (model_directory / "mallet/topic-docs.txt")
        .read_text(encoding="utf-8")
        .splitlines()[1]
        .split()
    )
    assert top_entry[:3] == [
        "0",
        str(training_shares["topic_0"].argmax()),
        names[int(top_entry[1])],
    ]


def test_mallet_state_sums_to_word_topic_counts(model_directory, state):
    assert state[1][:2] == ["#alpha", ":"]
    assert list(map(float, state[1][2:-1])) == load(model_directory / "model").alphas.tolist()
    tokens = pd.DataFrame(state[3:], columns=state[0])
    assert tokens["typeindex"].astype(int).unique().tolist() == list(
        range(tokens["type"].nunique())
    )
    assert (tokens.groupby("#doc").cumcount() == tokens["pos"].astype(int)).all()
    reported = {}
    for line in (
        (model_directory / "mallet/word-topic-counts.txt").read_text(encoding="utf-8").splitlines()
    ):
        number, word, *pairs = line.split(" ")
        reported |= {(number, word, pair.split(":")[0]): int(pair.split(":")[1]) for pair in pairs}
    assert reported == tokens.groupby(["typeindex", "type", "topic"]).size().to_dict()


def test_mallet_xml_is_well_formed(model_directory):
    keys = (model_directory / "mallet/topic-keys.txt").read_text(encoding="utf-8").splitlines()
    for name in ("topic-report.xml", "diagnostics.xml"):
        topics = ElementTree.parse(model_directory / "mallet" / name).getroot()
        assert [[word.text for word in t] for t in topics] == [key.split()[2:] for key in keys]


def test_mallet_loads_state_and_computes_same_diagnostics(model_directory, state, tmp_path):
    mallet = os.environ.get("MALLET") or shutil.which("mallet")
    if not mallet:
        pytest.skip("needs MALLET: put it on the PATH, or set MALLET to the program")
    documents = pd.DataFrame(state[3:], columns=state[0]).groupby("#doc", sort=False)["type"]
    lines = "".join(f"{n} X {' '.join(words)}\n" for n, words in documents)
    (tmp_path / "in.txt").write_text(lines, encoding="utf-8")
    for command in (
        r"import-file --input in.txt --output in --keep-sequence --preserve-case --token-regex \S+",
        f"train-topics --input in --num-topics {TOPICS} "
        f"--input-state {model_directory}/mallet/state.gz "
        "--num-iterations 0 --diagnostics-file theirs.xml --output-topic-keys keys.txt",
    ):
        subprocess.run([mallet, *command.split()], cwd=tmp_path, check=True, capture_output=True)
    assert (tmp_path / "keys.txt").read_bytes() == (
        model_directory / "mallet/topic-keys.txt"
    ).read_bytes()
    expected_elements = ElementTree.parse(tmp_path / "theirs.xml").iter()
    for element, expected_element in zip(
        ElementTree.parse(model_directory / "mallet/diagnostics.xml").iter(),
        expected_elements,
        strict=True,
    ):
        assert list(element.attrib) == list(expected_element.attrib)
        scores = {name: float(value) for name, value in expected_element.attrib.items()}
        if element.tag == "topic" and len(element) < 20:
            del scores["coherence"]  # MALLET also scores the unused ranks of a short list
        assert {name: float(element.get(name)) for name in scores} == pytest.approx(
            scores, abs=2e-4
        )
