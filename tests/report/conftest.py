"""Runs of the library on small tables of posts, and a browser to open their reports in."""

import json
import shutil
import sqlite3
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlencode

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from playwright.sync_api import expect, sync_playwright

import siyaq
from siyaq.analysis.curation import curate_model
from siyaq.analysis.privacy import PrivacyFilter
from siyaq.analysis.recommendation import recommend_model
from siyaq.analysis.search.building import index_texts
from siyaq.analysis.selection import read_post_topics
from siyaq.analysis.statistics.effects import estimate_effects
from siyaq.analysis.statistics.run import read_covariates, read_prevalence
from siyaq.analysis.word_screening import screen_vocabulary
from siyaq.annotation.arrow_tables import SCHEMAS
from siyaq.corpus import Corpus
from siyaq.evaluate.descriptions import describe_topics
from siyaq.evaluate.post_clusters import cluster_posts
from siyaq.evaluate.scoring import RunScorer
from siyaq.models.curation import Curation
from siyaq.models.mixture import Mixture
from siyaq.outputs import paths
from siyaq.outputs.doc_topics import write_doc_topics
from siyaq.outputs.paths import ModelDirectory
from siyaq.outputs.posts import create_text_reader
from siyaq.outputs.selection import Selection, write_post_topics, write_selection
from siyaq.outputs.statistics import write_statistics
from siyaq.outputs.topics import write_topic_languages, write_topic_words
from siyaq.outputs.trace import write_trace
from siyaq.paths import RESOURCES
from siyaq.report.page import write_report
from siyaq.text import preprocess
from siyaq.text.row_tables import write_row_table

# A browser would parse these tags, but they are too malformed for `render_text` to remove.
MARKUP = "</script x><img/src=x onerror=alert(1)><!-- =1+1 q&a {{7*7}}"
LONG_TEXT = "The crude oil price rose again. " * 60 + "😀 The refinery closed at midnight."
OFFLINE_FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


@dataclass
class Run:
    """A results directory. Annotations are made from the posts' columns `speaker` and `tone`."""

    directory: Path
    posts: pd.DataFrame
    corpus: Corpus
    fits: list[ModelDirectory]

    def fit_model(self, model, topics):
        path = self.directory / f"models/{model.name}/k{topics}/seed{model.seed}"
        model.fit(self.corpus, 60).save(path / paths.MODEL)
        write_doc_topics(model, self.corpus, self.directory / paths.ROWS, path / paths.DOC_TOPICS)
        write_trace(model, path / paths.TRACE)
        words, languages = describe_topics(model, self.corpus, np.ones(len(self.corpus), int))
        write_topic_words(path / paths.TOPIC_WORDS, words)
        write_topic_languages(path / paths.TOPIC_LANGUAGES, languages)
        self.fits.append(ModelDirectory.from_path(path))

    def score_models(self):
        for seeds in paths.group_seeds(self.fits):
            doc_topics = [seed / paths.DOC_TOPICS for seed in seeds]
            cluster_posts(doc_topics, seeds[0].path.parent / paths.CLUSTERS)
        scorer = RunScorer(self.directory / paths.DOCUMENTS, self.directory / paths.ROWS)
        scorer.score_models(self.fits)
        scorer.write_tables(self.directory / paths.EVALUATION, self.directory / paths.TOPIC_SCORES)

    def select_model(self, curation):
        directory, reason = recommend_model([f for f in self.fits if f.model == self.fits[0].model])
        model = siyaq.load(directory / paths.MODEL)
        tables = self.directory / paths.DOCUMENTS, self.directory / paths.ROWS
        curate_model(model, curation, self.corpus, create_text_reader(*tables))
        selection = Selection(directory, reason, model.topic_set)
        model.save(self.directory / paths.MODEL)
        write_selection(self.directory / paths.SELECTION, selection)
        post_topics = read_post_topics(selection.open_doc_topics(), model.topic_set)
        write_post_topics(self.directory / paths.POST_TOPICS, [post_topics])

    def write_effects(self, formulas):
        prevalence = read_prevalence(self.directory, self.fits)
        tables = estimate_effects(prevalence, read_covariates(self.directory), formulas)
        for name, table in zip((paths.EFFECTS, paths.EFFECT_CURVES), tables, strict=True):
            write_statistics(self.directory / name, table, {})

    def write_annotations(self):
        quoted = self.posts.dropna(subset="speaker")
        names = dict.fromkeys(["entity", "name", "text"], quoted.speaker)
        speakers = dict.fromkeys(["speaker", "speaker_entity"], quoted.speaker)
        entities = quoted[["id"]].assign(**names, type="PER", sentiment=quoted.tone)
        lengths = quoted.text.str.len()
        tables = {
            "sentiment": self.posts[["id"]].assign(sentiment=self.posts.tone),
            "entities": pd.concat([entities, entities.assign(sentiment=None)]),
            "quotes": quoted[["id"]].assign(
                **speakers, start=lengths - 20, end=lengths, marked=False
            ),
        }
        (self.directory / "annotations").mkdir()
        for name, table in tables.items():
            schema = pa.schema([SCHEMAS[name].field(column) for column in table])
            path = self.directory / f"annotations/{name}.parquet"
            pq.write_table(pa.Table.from_pandas(table, schema, preserve_index=False), path)

    def write_report(self, name="report", private=False, **options):
        if private:
            tables = [self.directory / n for n in (paths.DOCUMENTS, paths.ROWS, paths.ENTITIES)]
            options["privacy"] = PrivacyFilter(screen_vocabulary(self.corpus, *tables))
        path = self.directory / f"{name}.html"
        write_report(self.directory, path, title="A test", model_directories=self.fits, **options)
        return path

    def read_posts(self):
        """Return the posts with their topics in the selected model."""
        topics = pd.read_parquet(self.directory / paths.POST_TOPICS)
        return self.posts.assign(topic=topics.topic, theme=topics.theme)


def create_run(directory, posts, models, curation=None, base=None):
    """Write the results of `models`, which are (model, its `k`) pairs."""
    (directory / "preprocess").mkdir()
    documents = directory / paths.DOCUMENTS
    posts.drop(columns=["speaker", "tone"], errors="ignore").to_parquet(documents, index=False)
    extraction = {"source": "secret-source.csv", "read_at": "2024-07-01T09:30:00+00:00"}
    (directory / paths.EXTRACTION).write_text(json.dumps(extraction))
    corpus, rows = preprocess(posts.text.tolist(), posts.language.tolist(), base=base)
    write_row_table(documents, [rows.to_columns()], directory / paths.ROWS)
    corpus.save(directory / paths.CORPUS)
    run = Run(directory, posts, corpus, [])
    for model, topics in models:
        run.fit_model(model, topics)
    run.select_model(curation or Curation())
    if "speaker" in posts:
        run.write_annotations()
    return run


@pytest.fixture(scope="session")
def make_run(tmp_path_factory):
    return lambda *arguments: create_run(tmp_path_factory.mktemp("run"), *arguments)


@pytest.fixture(scope="session")
def markup():
    return MARKUP


@pytest.fixture(scope="session")
def posts():
    """The demo without February, plus a late subject, markup, duplicates and unmodelled rows."""
    demo = pd.read_json(RESOURCES / "demo/posts.jsonl", lines=True, dtype=False)
    demo = demo[~demo.date.str.startswith("2024-02")]
    extra = {"language": "en", "date": "2024-06-05", "label": "energy", "source": "forum"}
    rows = [
        extra | {"id": MARKUP, "text": f"{MARKUP} Oil prices, crude oil", "author": MARKUP},
        extra | {"id": "again", "text": f"{MARKUP} Oil prices, crude oil", "author": MARKUP},
        extra | {"id": "long", "text": LONG_TEXT, "author": "Ann Long"},
        extra | {"id": "undated", "text": "A late train, a lost ticket", "date": None},
        extra | {"id": "blank", "text": " "},
        extra | {"id": "stopped", "text": "the of and"},
        extra | {"id": "award", "text": "Howard won an award"},
        extra | {"id": "war", "text": "=War, war and more wars in Tunisia"},
        extra | {"id": "tunis", "text": "انتهت الحرب في تونس", "language": "ar"},
    ]
    words = "volcano lava eruption crater ash magma summit evacuation smoke plume".split()  # noqa: SIM905
    rng = np.random.default_rng(0)
    rows += [
        extra | {"id": f"v{index}", "text": " ".join(rng.choice(words, 8)), "label": "weather"}
        for index in range(60)
    ]
    table = pd.concat([demo, pd.DataFrame(rows)], ignore_index=True)
    return table.assign(
        date=pd.to_datetime(table.date).dt.tz_localize("Asia/Riyadh"),
        speaker=table.author.where(table.source != "blog"),
        tone=table.source.map({"news": "neutral", "forum": "negative", "blog": "positive"}).mask(
            table.index % 7 == 0
        ),
    ).rename(columns={"author": "writer"})


@pytest.fixture(scope="session")
def run(make_run, posts):
    """The default model, curated, beside a sampled one with 2 seeds."""
    models = [(Mixture(), "auto"), *((siyaq.LDA(4, seed=seed), 4) for seed in (1, 2))]
    run = make_run(posts, models, Curation(names={1: "Applied name"}, hide_words=["plume"]))
    run.score_models()
    run.write_effects(["source", "language + bs(date, df=3)"])
    with closing(sqlite3.connect(run.directory / paths.SEARCH_INDEX)) as connection:
        index_texts(connection, posts.text.tolist())
    return run


@pytest.fixture(scope="session")
def report(run):
    return run.write_report()


class ReportPage:
    """A Playwright page whose actions wait until the report has rendered their result."""

    def __init__(self, page):
        self.page = page

    def __getattr__(self, name):
        return getattr(self.page, name)

    def wait_until_rendered(self):
        self.page.wait_for_selector("main[aria-busy=false]")
        return self

    def click(self, target):
        (self.page.locator(target).first if isinstance(target, str) else target).click()
        self.wait_until_rendered()

    def choose_option(self, menu_id, text):
        menu = self.page.locator(f"[id='{menu_id}']")
        menu.select_option(menu.locator("option", has_text=text).first.get_attribute("value"))
        self.wait_until_rendered()

    def press_keys(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)
        self.wait_until_rendered()

    def search(self, query):
        self.page.fill("#search", query)
        self.press_keys("Enter")

    def go_back(self):
        title = self.page.title()
        self.page.go_back()
        expect(self.page).not_to_have_title(title, timeout=30_000)
        self.wait_until_rendered()

    def download(self, selector):
        with self.page.expect_download() as download:
            self.page.locator(selector).first.click()
        return download.value.path()

    def download_table(self, section):
        return pd.read_csv(self.download(f"{section} button:text-is('CSV')"), dtype={"id": str})

    def read_texts(self, selector):
        return self.page.locator(selector).all_inner_texts()


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("needs chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=OFFLINE_FLAGS)


@pytest.fixture(scope="module")
def browser_page(browser):
    """Return the page that a module's tests share, and the list of its errors."""
    errors = []
    # West of the posts' time zone, so that a date parsed as local time is off by 1 day.
    page = browser.new_page(
        timezone_id="America/Los_Angeles", permissions=["clipboard-read", "clipboard-write"]
    )
    page.on("console", lambda message: errors.append(message.text))
    page.on("pageerror", lambda error: errors.append(error.stack))
    page.on("dialog", lambda dialog: (errors.append(dialog.message), dialog.dismiss()))
    page.on("request", lambda r: r.is_navigation_request() or errors.append(r.url))
    return page, errors


@pytest.fixture
def open_report(browser_page):
    """Yield a function that opens a page. A console message, dialog or request fails the test."""
    page, errors = browser_page

    def open_report(path, state=(), width=1280):
        page.set_viewport_size({"width": width, "height": 800})
        page.goto("about:blank")
        page.goto(f"{path.as_uri()}#{urlencode(state)}")
        return ReportPage(page).wait_until_rendered()

    errors.clear()
    yield open_report
    if page.url.startswith("file:"):
        page.evaluate("localStorage.clear()")
    assert not errors
