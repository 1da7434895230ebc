"""The report in Chromium. `open_report` also fails a test on a console message or a request."""

import re
import struct
from dataclasses import replace
from shutil import copytree
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest

import siyaq
from siyaq.analysis.search.index import SearchIndex
from siyaq.analysis.search.ranking import search_index
from siyaq.analysis.statistics.comparisons import build_comparison_table
from siyaq.analysis.statistics.facets import find_facets
from siyaq.analysis.statistics.run import read_covariates, read_prevalence
from siyaq.io.csv_writer import write_csv
from siyaq.models.curation import read_curation
from siyaq.models.updated import Updated
from siyaq.outputs import paths
from siyaq.text import preprocess

TABS = [
    *("Overview", "Topics", "Over time", "Compare", "Effects"),
    *("Names", "Posts", "Curation", "Trust", "Methods"),
]


def visit_every_tab(page):
    """Return the tabs' names, after checking that each has a title of its own and fits."""
    titles = {}
    for tab in page.locator("#tabs a").all():
        page.click(tab)
        name = page.inner_text("#tabs [aria-current]")
        assert not re.search(
            r"NaN|undefined|null|Infinity|\[object|>false<", page.inner_html("main")
        )
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), name
        titles[page.title()] = name
    return list(titles.values())


def parse_count(text):
    return int(text.split()[0].replace(",", ""))


def get_post_count(page):
    return parse_count(page.inner_text("#post-count"))


def get_late_topic(run):
    return int(run.read_posts().set_index("id").topic["v0"])


def download_comparison(page):
    """Return the rows of every table of a comparison, by topic."""
    section_ids = page.eval_on_selector_all("section:has(.comparison)", "s => s.map(e => e.id)")
    tables = [page.download_table(f"#{section_id}") for section_id in section_ids]
    return pd.concat(tables).set_index("topic").sort_index()


# Every view


@pytest.mark.parametrize(("width", "fit"), [(1280, 0), (360, 0), (360, 1)])
def test_page_renders_every_view_within_viewport(open_report, report, width, fit):
    assert visit_every_tab(open_report(report, {"fit": fit}, width)) == TABS


def test_page_renders_every_view_when_no_post_passes_filter(open_report, report):
    assert visit_every_tab(open_report(report, {"filter.from": "2030-01-01"})) == TABS


@pytest.mark.parametrize("topics", [1, 300])
def test_page_renders_extreme_topic_counts_without_metadata(open_report, make_run, posts, topics):
    words = posts.text[posts.language == "en"].str.split().explode().dropna().to_numpy()
    texts = [" ".join(row) for row in np.random.default_rng(1).choice(words, (400, 12))]
    plain = pd.DataFrame({"id": list(map(str, range(400))), "language": "en", "text": texts})
    page = open_report(make_run(plain, [(siyaq.LDA(topics), topics)]).write_report())
    assert page.locator("#credits").count() == 0
    assert visit_every_tab(page) == ["Overview", "Topics", "Posts", "Curation", "Trust", "Methods"]
    page.click("#tab-topics")
    assert page.locator("#topic-list li").count() == topics


def test_private_page_shows_counts_without_posts(open_report, run):
    page = open_report(run.write_report("private", private=True, omitted_files=[paths.EFFECTS]))
    assert page.download_table("#themes").post_count.sum() == run.read_posts().topic.count()
    assert visit_every_tab(page) == [
        "Overview",
        "Topics",
        "Over time",
        "Compare",
        "Trust",
        "Methods",
    ]
    page.click("#tab-topics")
    assert page.locator(".words li").count() > 0
    assert page.locator("blockquote, .curation-controls, [href*='view=posts']").count() == 0
    page.search("lava")
    assert str(get_late_topic(run)) in page.read_texts("#matching-topics .badge")


def test_page_ignores_invalid_state(open_report, report):
    state = {"view": "topics", "topic": "x", "fit": "length", "sort": "constructor", "post": 1e9}
    page = open_report(report, state | {"filter.from": "2024-13-45", "filter.nothing": 1})
    assert page.locator("#topic-list [aria-current]").count() == 1
    assert page.inner_text("#filter-summary") == ""


def test_page_escapes_markup_in_user_text(open_report, report, markup):
    page = open_report(report, {"view": "topics", "topic": 0})
    page.fill("#name-0", markup)
    assert page.inner_text("#detail h2") == f"0{markup}"
    assert "<img/src=x" in page.download("#words button:text-is('CSV')").read_text("utf-8")
    ElementTree.parse(page.download("#words button:text-is('SVG')"))
    page.search("onerror")
    assert page.read_texts("main blockquote") == [f"{markup} Oil prices, crude oil"] * 2
    page.click(".open-post")
    assert markup in page.inner_text("dialog dl")
    assert page.locator("img").count() == 0


def test_security_policy_blocks_other_scripts(browser, report):
    page = browser.new_page()
    page.goto(report.as_uri())
    page.evaluate(
        "document.body.append(Object.assign(document.createElement('script'), {text: 'ran = 1'}))"
    )
    assert page.evaluate("typeof ran") == "undefined"


# Counts lead to posts


@pytest.mark.parametrize("view", ["overview", "topics", "trends", "compare", "names", "curation"])
def test_counts_link_to_that_many_filtered_posts(open_report, report, view):
    page = open_report(report, {"view": view, "filter.column:source": "news"})
    links = page.eval_on_selector_all(
        "main a[href*='view=posts']", "links => links.map(a => [a.hash, a.textContent])"
    )
    # 1 link of each kind, by the keys in its URL. A name's link ends in its count.
    counts = {
        tuple(re.findall(r"posts\.([^=]+)", url)): (url, parse_count(match[1]))
        for url, text in reversed(links)
        if url and (match := re.search(r"(?:^| )([\d,]+)(?: posts?)?$", text))
    }
    assert counts
    for url, expected in counts.values():
        page.evaluate("url => (location.hash = url)", url)
        assert get_post_count(page.wait_until_rendered()) == expected, url


def test_trend_point_links_to_posts_of_its_period(open_report, run, report):
    posts = run.read_posts().query("source == 'news'")
    topic = int(posts.topic.mode()[0])
    page = open_report(report, {"view": "topics", "topic": topic})
    lines = page.eval_on_selector_all("#trend polyline", "l => l.map(e => e.points.length - 1)")
    assert lines == [1, 4]  # February is a gap
    page.choose_option("filter-column:source", "news")
    page.click(page.locator("#trend a:has(circle)", has_text="Mar 2024"))
    expected = posts.id[(posts.topic == topic) & (posts.date.dt.month == 3)]
    assert sorted(page.download_table("#posts").id) == sorted(expected)


def test_quotation_opens_whole_post_and_is_marked(open_report, run, report):
    page = open_report(report, {"view": "names", "find": "ann long"})
    text = run.posts.set_index("id").text["long"]
    assert page.inner_text("#speakers blockquote").strip() == text[-20:].strip()
    page.click("#speakers .open-post")
    assert page.inner_text("dialog blockquote") == text
    assert page.text_content("dialog mark") == text[-20:]


def test_page_over_size_limit_counts_all_posts_and_says_what_it_holds(
    open_report, run, monkeypatch
):
    monkeypatch.setattr("siyaq.report.posts.MAX_HELD_POSTS", 100)
    page = open_report(run.write_report("partial"), {"filter.language": "en"})
    expected = run.read_posts().query("language == 'en'").topic.value_counts().to_dict()
    assert page.download_table("#themes").set_index("topic").post_count.to_dict() == expected
    page.click("#tab-posts")
    assert get_post_count(page) == (run.posts.language == "en").sum()
    assert re.match(r"The page holds \d+ of these.*siyaq search", page.inner_text(".notice"))
    page.click("#tab-names")
    coverage = f"the 100 of {len(run.posts)} posts that the page holds"
    assert coverage in page.inner_text("#names .note")
    assert coverage in page.download_table("#names")["filter"][0]

    monkeypatch.setattr("siyaq.report.counts.MAX_RECORDS", 1)
    page = open_report(run.write_report("partial"))
    assert page.inner_text("#filter-summary") == f"Counts are of {coverage}."


# Search


def test_search_matches_whole_words_ranks_and_marks(open_report, report):
    page = open_report(report)
    page.search("war")
    ids = page.download_table("#posts").id.tolist()
    assert (ids[:2], "award" in ids) == (["war", "tunis"], False)
    assert page.read_texts("mark")[:4] == ["War", "war", "wars", "الحرب"]
    directions = page.eval_on_selector_all(
        "blockquote", "q => q.map(e => getComputedStyle(e).direction)"
    )
    assert directions[:2] == ["ltr", "rtl"]
    page.search("refinery midnight")
    assert page.read_texts("mark") == ["refinery", "midnight"]  # far beyond an excerpt's length
    page.search("zzz")
    assert get_post_count(page) == 0


def test_search_agrees_with_command(open_report, run, report):
    index, page = SearchIndex.open(run.directory / paths.SEARCH_INDEX), open_report(report)
    queries = ["Tunisia", "تونس", "vaccines", "疫苗", "اسعار النِّفـط", '"crude oil"', "oil -crude"]
    for query in [*queries, "war", "flood OR lava", "war in Tunisia", "vacc*"]:
        page.search(query)
        expected = run.posts.id[search_index(index, query).rows]
        assert sorted(page.download_table("#posts").id) == sorted(expected), query


# Findings


def test_overview_shows_curated_themes_and_rising_topic(open_report, run, report):
    page, posts = open_report(report), run.read_posts()
    assert page.read_texts("#rising .badge") == [str(get_late_topic(run))]
    assert "Applied name" in page.read_texts(".theme strong")
    table = page.download_table("#themes").set_index("topic")
    assert table.post_count.to_dict() == posts.topic.value_counts().to_dict()
    assert table.theme.to_dict() == posts.groupby("topic").theme.first().to_dict()


def test_overview_shows_topics_that_update_added(open_report, make_run, posts):
    is_old = ~posts.id.str.fullmatch(r"v\d+")
    base = siyaq.Mixture().fit(preprocess(posts.text[is_old], posts.language[is_old])[0])
    run = make_run(posts, [(Updated(base), "auto")], None, base)
    page = open_report(run.write_report())
    assert str(get_late_topic(run)) in page.read_texts("#new .badge")
    assert "Trust" in visit_every_tab(page)


def test_page_opens_on_recommended_topic_count(open_report, make_run, posts):
    run = make_run(posts, [(siyaq.LDA(topics), topics) for topics in (100, 5)])
    page = open_report(run.write_report())
    assert "The recommended number of topics is 5" in page.inner_text(".lead")
    assert page.read_texts("#menu-fit option") == ["lda, 5 topics (selected)", "lda, 100 topics"]


def test_names_view_counts_posts_and_sentiment_toward_each_name(open_report, run, report):
    page = open_report(report, {"view": "names", "type": "PER"})
    table, posts = page.download_table("#names").set_index("name"), run.posts
    assert table.post_count.to_dict() == posts.speaker.value_counts().to_dict()
    negative = posts.speaker[posts.tone == "negative"].value_counts()
    assert table.negative[table.negative > 0].to_dict() == negative.to_dict()
    assert table.gloss["何静"] == "He Jing"
    assert table.gloss["رنا المصري"].isascii()
    page.click("#names a[href*='toward=negative']")
    assert set(page.download_table("#posts").sentiment) == {"negative"}


def test_sentiment_share_excludes_unjudged_posts(open_report, run, report):
    tones = run.read_posts().query("topic == 1").tone
    assert tones.isna().any()
    page = open_report(report, {"view": "topics", "topic": 1})
    assert f"Negative {(tones.dropna() == 'negative').mean():.0%}" in page.inner_text(".legend")


def test_effects_view_shows_estimates_and_curves(open_report, run, report):
    page = open_report(report, {"view": "effects"})
    table = page.download_table("#terms").set_index("topic").sort_index()
    effects = pd.read_csv(run.directory / paths.EFFECTS)
    expected = effects[effects.term == table.term.iloc[0]]
    assert table.estimate.tolist() == pytest.approx(expected.estimate.tolist(), abs=1e-3)
    assert table.verdict.tolist() == expected.verdict.tolist()
    page.choose_option("menu-formula", "bs(date")
    assert page.locator("main polyline").count() > 0


def test_compare_view_shows_tests_of_statistics_within_filter(open_report, run, report):
    page = open_report(report, {"view": "compare", "by": "column:label", "group": "weather"})
    covariates, prevalence = (
        read_covariates(run.directory),
        read_prevalence(run.directory, run.fits),
    )
    for language, among in (("All", None), ("English", (run.posts.language == "en").to_numpy())):
        page.choose_option("filter-language", language)
        table = build_comparison_table(prevalence, find_facets(covariates), among).to_pandas()
        expected = table.query("group == 'weather'").set_index("topic")
        actual = download_comparison(page)
        verdicts = {
            "more": "More in weather",
            "less": "Less in weather",
            "untestable": "Not tested",
        }
        assert actual.verdict.tolist() == [
            verdicts.get(v, "No clear difference") for v in expected.verdict
        ]
        is_tested = expected.verdict != "untestable"
        for column in ("difference", "ci_low", "q_value"):
            np.testing.assert_allclose(
                actual[column][is_tested], expected[column][is_tested], atol=1e-4
            )


def test_comparison_without_test_shows_counts_as_not_tested(open_report, run, report):
    state = {"view": "compare", "filter.sentiment": "neutral", "group": "ar", "against": "en"}
    table = download_comparison(open_report(report, state))
    assert set(table.verdict) == {"Not tested"}
    assert table.ci_low.isna().all()
    counts = run.read_posts().query("tone == 'neutral' and language == 'ar'").topic.value_counts()
    assert table.second_post_count[table.second_post_count > 0].to_dict() == counts.to_dict()


def test_trends_view_opens_on_halves_and_orders_periods(open_report, run, report):
    page, topic = open_report(report, {"view": "trends"}), get_late_topic(run)
    table = download_comparison(page)
    assert min(table.first_post_count.sum(), table.second_post_count.sum()) > len(run.posts) / 3
    page.choose_option("menu-to", "Jan 2024")
    assert page.inner_text(".notice") == "Choose 2 different periods."
    page.choose_option("menu-from", "Jun 2024 (")
    row = download_comparison(page).loc[topic]
    assert (row.verdict, row.first_group, row.second_group) == ("Rose", "Jan 2024", "Jun 2024")


def test_trend_chart_omits_stray_period(open_report, make_run, posts):
    dates = posts.date.mask(posts.id == "v0", pd.Timestamp("2023-11-01", tz="Asia/Riyadh"))
    path = make_run(posts.assign(date=dates), [(siyaq.LDA(2), 2)]).write_report()
    page = open_report(path, {"view": "trends"})
    assert "Not drawn: 1 month with under 10 posts" in page.inner_text("#trend .note")
    assert "Nov 2023" not in page.text_content("#trend svg")
    assert "2023-11" in page.download_table("#trend").period.tolist()


def test_trends_view_does_not_call_untestable_change_unclear(open_report, report):
    page = open_report(report, {"view": "trends", "filter.column:writer": "何静"})
    assert set(download_comparison(page).verdict) == {"Not tested"}


def test_relevance_slider_ranks_whole_vocabulary(open_report, run, report):
    model = siyaq.load(run.fits[1] / paths.MODEL)
    page = open_report(report, {"view": "topics", "fit": 1, "topic": 0})
    column = page.locator(".words ol").first
    language = column.locator(".word").first.get_attribute("lang")
    words = pd.DataFrame({"uses": model.word_topic[:, 0], "all": model.word_topic.sum(axis=1)})
    words = words.assign(**model.vocabulary.to_json()).query(
        f"uses > 0 and languages == {language!r}"
    )
    for relevance in (0.8, 0.2):
        page.fill("#relevance", str(relevance))
        page.wait_until_rendered()
        scores = (words.uses / words["all"] ** (1 - relevance)).set_axis(words.forms)
        ranking = column.locator(".word").all_inner_texts()
        assert scores[ranking].tolist() == pytest.approx(scores.nlargest(15).tolist())
    page.click("#topic-1")
    assert page.input_value("#relevance") == "0.2"


def test_reader_chooses_example_language_and_sees_glosses(open_report, report):
    page = open_report(report, {"view": "topics", "topic": 0})
    for name, code in (("Arabic", "ar"), ("English", "en")):
        page.choose_option("menu-examples", name)
        assert set(page.eval_on_selector_all("#detail blockquote", "q => q.map(e => e.lang)")) == {
            code
        }
    words = page.download_table("#words").query("language != 'en'")
    assert set(words.language) == {"ar", "zh"}
    assert words.gloss.notna().all()
    assert "CC-CEDICT" in page.inner_text("#credits")


def test_senses_view_lists_and_filters_words(open_report, run):
    columns = "word language sense occurrences share context example_1 id_1 example_2 id_2"
    senses = [
        ["bank", "en", 1, 30, 0.75, "loan, rate", "The bank <b>lent</b> it", "p1", "", ""],
        ["bank", "en", 2, 10, 0.25, "river, flood", "The bank burst", "p2", "A muddy bank", "p3"],
        ["عين", "ar", 1, 5, 0.5, "ماء, نبع", "", "", "", ""],
        ["عين", "ar", 2, 5, 0.5, "نظر, طبيب", "", "", "", ""],
    ]
    write_csv(run.directory / paths.SENSE_INVENTORY, columns.split(), senses)
    path = run.write_report("senses")
    (run.directory / paths.SENSE_INVENTORY).unlink()
    page = open_report(path, {"view": "senses"})
    assert "water" in page.read_texts(".sense p")[2]
    page.fill("#find-word", "BANK")
    page.press_keys("Enter")
    assert page.read_texts(".sense p") == ["175% loan, rate", "225% river, flood"]
    assert page.read_texts("blockquote")[0] == "The bank <b>lent</b> it"


# Curation


def test_edits_apply_everywhere_survive_reload_and_save_as_curation(
    open_report, run, report, tmp_path
):
    page, counts = (
        open_report(report, {"view": "topics", "topic": 2}),
        run.read_posts().topic.value_counts(),
    )
    page.locator("#name-2").press_sequentially('No: "1"')
    page.click("#topic-3")  # without Enter
    page.select_option("#merge-target-3", "2")
    page.click("#merge-3")
    assert page.inner_text("#detail h2") == '2No: "1"'
    assert "not tested until the next run" in page.inner_text("#trend-verdict")
    word = page.inner_text(".word")
    page.click(".hide-word")
    assert word not in page.read_texts(".word")
    page.click("#topic-0")
    page.click("#drop-0")

    page.reload()
    page.wait_until_rendered().click("#tab-overview")
    table = page.download_table("#themes").set_index("topic")
    assert (table.topic_name[2], table.post_count[2]) == ('No: "1"', counts[2] + counts[3])
    assert {0, 3}.isdisjoint(table.index)
    page.click("#tab-trends")
    assert download_comparison(page).query("verdict == 'Not tested'").topic_name[2] == 'No: "1"'

    page.click("#tab-curation")
    curation = read_curation(page.download("#save-curation"))
    assert (curation.names, curation.hide_words) == (
        {1: "Applied name", 2: 'No: "1"'},
        ["plume", word],
    )
    directory = copytree(run.directory, tmp_path / "rerun")
    fits = [replace(f, path=directory / f.path.relative_to(run.directory)) for f in run.fits]
    rerun = replace(run, directory=directory, fits=fits)
    rerun.select_model(curation)
    assert rerun.read_posts().topic.value_counts().to_dict() == table.post_count.to_dict()
    page = open_report(rerun.write_report(), {"view": "curation"})
    assert page.locator("#edits li").count() == 0  # the run has applied them
    assert read_curation(page.download("#save-curation")).merge == [[2, 3]]


def test_edit_can_be_undone_and_belongs_to_one_model(open_report, report):
    page = open_report(report, {"view": "curation"})
    page.click("#drop-0")
    assert page.locator("#name-0").count() == 0
    page.click("#tab-topics")
    page.choose_option("menu-fit", "lda")
    assert (page.locator("#topic-0").count(), page.locator(".curation-controls").count()) == (1, 0)
    page.choose_option("menu-fit", "mixture")
    page.click("#tab-curation")
    page.click("#edits button")
    assert page.locator("#name-0").count() == 1


# Saving


def test_charts_and_tables_save_with_model_and_filter(open_report, report):
    page = open_report(report, {"view": "trends", "filter.language": "en"})
    page.emulate_media(color_scheme="dark")
    root = ElementTree.parse(page.download("#trend button:text-is('SVG')")).getroot()
    page.emulate_media(color_scheme="light")
    text = " ".join(root.itertext())
    assert "Model: mixture" in text
    assert "Filter: Language: English" in text
    assert root.find("{*}rect").get("fill") == "rgb(255, 255, 255)"
    assert root.find(".//{*}polyline").get("stroke") != "none"
    image = page.download("#trend button:text-is('PNG')").read_bytes()
    assert struct.unpack(">II", image[16:24]) == tuple(
        2 * int(root.get(k)) for k in ("width", "height")
    )
    page.search("war")
    row = page.download_table("#posts").iloc[0]
    assert row.model.startswith("mixture")
    assert row["filter"] == "Language: English; Search: war"
    assert row.text.startswith("'=War")


def test_every_chart_and_table_has_save_buttons(open_report, report):
    page = open_report(report, {"fit": 0})
    find_unsaved = """([selector, format]) => [...document.querySelectorAll(selector)].filter(e =>
        !e.closest('section, aside').querySelector(`button[aria-label$="${format}"]`)).length"""
    for tab in page.locator("#tabs a").all():
        page.click(tab)
        for arguments in (
            ["main table", "CSV"],
            ["main .chart[role]", "SVG"],
            ["main .chart[role]", "PNG"],
        ):
            assert page.evaluate(find_unsaved, arguments) == 0


def test_methods_cover_chosen_model_and_can_be_copied(open_report, run, report):
    page = open_report(report, {"view": "methods"})
    page.click("#copy-methods")
    page.wait_for_selector("#status:has-text('copied')")
    text = page.evaluate("navigator.clipboard.readText()")
    assert text.split("\n\n") == page.read_texts("#methods-text p")
    for part in (
        f"{len(run.posts)} posts",
        "secret-source.csv on 1 July 2024",
        "named 1 topic",
        "bs(date",
    ):
        assert part in text
    assert ("mixture model" in text, "Gibbs" in text) == (True, False)
    assert page.download_table("#status-counts").row_count.sum() == len(run.posts)
    page.choose_option("menu-fit", "lda")
    text = page.inner_text("#methods-text")
    assert ("mixture model" in text, "60 sweeps of Gibbs" in text) == (False, True)


# Navigation


def test_filter_holds_across_views_and_choices(open_report, run, report):
    page = open_report(report, {"view": "trends"})
    page.choose_option("filter-column:source", "news")
    page.fill("#filter-from", "2024-05-31")
    page.fill("#filter-to", "2024-03-01")  # earlier than the first day
    page.wait_until_rendered().choose_option("menu-from", "Mar 2024")
    page.click("main .topic")
    visit_every_tab(page)
    page.click("#tab-posts")
    posts = run.posts
    assert (
        get_post_count(page) == (posts.date.dt.month.between(3, 5) & (posts.source == "news")).sum()
    )
    page.click("#clear-filter")
    assert get_post_count(page) == len(posts)
    page.search("lava")
    expected = get_post_count(page)
    page.click("#use-as-filter")
    assert page.download_table("#themes").post_count.sum() == expected


def test_back_restores_scroll_position(open_report, report):
    page = open_report(report, {"view": "names"})
    link = page.locator("#names tbody tr").nth(20).locator("a").first
    link.scroll_into_view_if_needed()
    position = page.evaluate("scrollY")
    page.click(link)
    assert page.evaluate("scrollY") == 0 < position
    page.go_back()
    assert page.evaluate("scrollY") == position


def test_keyboard_opens_topic_and_post(open_report, report):
    page = open_report(report)
    page.focus("#tab-overview")
    page.press_keys("Tab", "Enter")
    second_topic, first_title = page.read_texts("#topic-list .badge")[1], page.title()
    page.focus("#menu-sort")
    page.press_keys("Tab", "Tab", "Tab", "Enter")
    assert page.inner_text("#detail h2 .badge") == second_topic
    assert page.title() != first_title
    page.press_keys("Tab", "Tab", "K", "Enter")
    assert page.inner_text("#detail h2") == f"{second_topic}K"
    page.focus("#menu-examples")
    page.press_keys("Tab", "Enter")
    assert page.locator("dialog").is_visible()
    page.press_keys("Escape")
    page.wait_for_selector("dialog", state="hidden")
    assert page.evaluate("document.activeElement.className") == "open-post"
