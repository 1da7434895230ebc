"""The page's data: every block that it embeds, within the size limit."""

import json
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from siyaq.analysis.privacy import PrivacyFilter
from siyaq.analysis.search.index import SearchIndex
from siyaq.analysis.search.word_table import build_word_table
from siyaq.analysis.statistics.facets import find_facets
from siyaq.analysis.statistics.prevalence import Prevalence
from siyaq.lexicon.translations import TRANSLATED_LANGUAGES
from siyaq.outputs import paths
from siyaq.outputs.parquet import read_columns
from siyaq.outputs.paths import ModelDirectory, group_seeds
from siyaq.outputs.posts import read_metadata_columns
from siyaq.outputs.sample import count_unsampled_posts, locate_modelled_table
from siyaq.report.blocks import Block, count_page_bytes, encode_json
from siyaq.report.counts import encode_count_table
from siyaq.report.effects import read_effects
from siyaq.report.estimates import encode_estimates
from siyaq.report.fits import Fit, describe_fit, iter_fits
from siyaq.report.held_posts import encode_held_posts
from siyaq.report.mentions import Mentions, encode_sentiments
from siyaq.report.methods import describe_methods
from siyaq.report.scores import group_model_scores, group_topic_scores
from siyaq.report.senses import summarise_senses
from siyaq.text.builtin_stop_lists import read_builtin_stop_lists
from siyaq.utils.logging import logger

MAX_DATA_BYTES = 19_700_000  # the page's limit of 20 MB, less its code
WORD_BUDGET, MIN_TOPIC_WORDS, MAX_TOPIC_WORDS = 6_000, 3, 15  # per language, over all topics
# Optional tests, for the selected model and again for all the others. Their time grows with rows.
MAX_TEST_CALLS, MAX_TESTED_ROWS = 120, 10_000_000
MAX_SEARCH_WORDS = 60_000


@dataclass(frozen=True)
class ReportSource:
    """The arguments of `write_report` that determine the data."""

    results_directory: Path
    model_directories: Sequence[ModelDirectory]
    prevalence: Prevalence | None
    privacy: PrivacyFilter | None
    omitted_files: Collection[str]
    topic_names: Mapping[str, Sequence[str]]
    settings: Mapping[str, Any]


class ReportContent:
    """Builds the blocks. For a private page, it reads no text, name, sense, label or kept column.

    Attributes:
        run: The block that the page reads first, which describes the others.
        blocks: Every block by name.
        has_glosses: Whether a block has English glosses, whose sources the page must credit.
    """

    def __init__(self, source: ReportSource) -> None:
        self._source, self._directory = source, source.results_directory
        self._is_private = source.privacy is not None
        self._documents = locate_modelled_table(self._directory, paths.DOCUMENTS)
        self._post_topics = read_columns(
            locate_modelled_table(self._directory, paths.POST_TOPICS),
            ["id", "language", "status", "topic", "probability"],
        )
        self._codes: dict[str, np.ndarray] = {}  # the count table's columns, for each input row
        self._assignments: list[tuple[np.ndarray, np.ndarray]] = []  # of each fit
        self.blocks: dict[str, Block] = {}
        self.has_glosses = False
        self.run: dict[str, Any] = {"isPrivate": self._is_private, "chunkEnds": []}
        self._add_input_description()
        self._add_facets()
        self._add_fits()
        if self._is_private:
            self.blocks |= encode_count_table(self._codes, np.zeros(0, np.int64))
        else:
            self._add_word_tables()
            self._add_posts()
        self.blocks["run"] = encode_json(self.run)

    def _has_file(self, name: str) -> bool:
        return name not in self._source.omitted_files and (self._directory / name).exists()

    def _add_input_description(self) -> None:
        extraction = {}
        if self._has_file(paths.EXTRACTION):
            extraction = json.loads((self._directory / paths.EXTRACTION).read_bytes())
        groups = self._post_topics.group_by(["language", "status"]).aggregate([([], "count_all")])
        status_counts = [
            (row["language"] or "und", row["status"], row["count_all"])
            for row in groups.to_pylist()
        ]
        has_annotations = self._has_file(paths.SENTIMENT)
        self.run |= {
            "source": None if self._is_private else extraction.get("source"),  # may name people
            "readAt": extraction.get("read_at"),
            "postCount": len(self._post_topics),
            "unsampledCount": count_unsampled_posts(self._directory),
            "statusCounts": sorted(status_counts, key=lambda entry: (-entry[2], entry)),
            "columns": [] if self._is_private else read_metadata_columns(self._documents),
            "hasSentiment": has_annotations,
            "hasMentions": has_annotations and not self._is_private,
            "scores": group_model_scores(self._directory),
        }
        if has_annotations:
            labels = read_columns(
                locate_modelled_table(self._directory, paths.SENTIMENT), ["sentiment"]
            ).column(0)
            self._codes["sentiment"] = encode_sentiments(labels)

    def _add_facets(self) -> None:
        has_dates = "date" in pq.read_schema(self._documents).names
        columns = read_columns(self._documents, ["date"] * has_dates + self.run["columns"])
        covariates = dict(zip(columns.column_names, columns.columns, strict=True))
        self._facets = find_facets(
            pa.table({"language": self._post_topics["language"]} | covariates)
        )
        self.run["facets"] = [
            {"name": f.name, "kind": f.kind, "values": f.values, "positions": f.positions}
            for f in self._facets
        ]
        for index, facet in enumerate(self._facets):
            if facet.kind != "time":  # the page derives periods from days
                self._codes[f"facet-{index}"] = facet.codes
        self.run |= {"days": [], "timezone": None, "undatedCount": 0}
        if has_dates:
            dates = covariates["date"]
            days = pc.local_timestamp(dates).cast(pa.date32())
            distinct_days = pc.unique(days).drop_null().sort()
            self._codes["day"] = pc.index_in(days, distinct_days).fill_null(-1).to_numpy()
            self.run |= {
                "days": distinct_days.cast(pa.string()).to_pylist(),
                "timezone": dates.type.tz,
                "undatedCount": dates.null_count,
            }

    def _add_fits(self) -> None:
        source, groups = self._source, group_seeds(list(self._source.model_directories))
        formulas = []
        if self._has_file(paths.EFFECTS):
            formulas = read_effects(self._directory)
            self.blocks["effects"] = encode_json(formulas)
        topic_scores, used_names = group_topic_scores(self._directory), set()
        total_topic_count = sum(seeds[0].topic_count for seeds in groups)
        call_budget = min(MAX_TEST_CALLS, MAX_TESTED_ROWS // len(self._post_topics))
        self.run["fits"] = []
        fits = iter_fits(
            self._directory, source.model_directories, self._post_topics, source.prevalence
        )
        for index, fit in enumerate(fits):
            model = fit.model
            word_limit = WORD_BUDGET // max(total_topic_count, model.topics)
            word_limit = max(MIN_TOPIC_WORDS, min(word_limit, MAX_TOPIC_WORDS))
            data = describe_fit(
                fit, self._directory, word_limit, source.topic_names, source.privacy
            )
            used_names.update(data.pop("anchoredNames"))
            for problem in data["problems"]:
                logger.info(f"{model.name}, {model.topics} topics: {problem}")
            if self._is_private:
                data["problems"] = []
            data["scores"] = topic_scores.get((model.name, model.topics, model.seed), {})
            data["methods"] = describe_methods(
                fit, self.run, formulas if fit.is_selected else [], source.settings
            )
            budget = call_budget if fit.is_selected else call_budget // (len(groups) - 1 or 1)
            data |= encode_estimates(fit.prevalence, self._facets, budget)
            self._add_fit(index, fit, data)
        if unused := [name for name in source.topic_names if name not in used_names]:
            location = "this step's log" if self._is_private else "the report"
            logger.warning(
                f"No topic takes these names, and {location} says why: {', '.join(unused)}"
            )

    def _add_fit(self, index: int, fit: Fit, data: dict[str, Any]) -> None:
        self.blocks[f"fit-{index}"] = encode_json(data)
        self._codes[f"topic-{index}"] = fit.main_topics
        self._assignments.append((fit.main_topics, fit.probabilities))
        self.run["fits"].append(
            {"model": fit.model.name, "fittedCount": fit.model.topics, "reason": fit.reason}
        )
        self.has_glosses |= not set(fit.model.vocabulary.languages).isdisjoint(TRANSLATED_LANGUAGES)

    def _add_word_tables(self) -> None:
        if self._has_file(paths.SENSE_INVENTORY):
            senses = summarise_senses(self._directory / paths.SENSE_INVENTORY)
            self.blocks["senses"] = encode_json(senses)
        if self._has_file(paths.SEARCH_INDEX):
            index = SearchIndex.open(self._directory / paths.SEARCH_INDEX)
            table = build_word_table(index, MAX_SEARCH_WORDS)
            stop_words = sorted(chain.from_iterable(read_builtin_stop_lists("english").values()))
            self.blocks["search"] = encode_json(table | {"stopWords": stop_words})

    def _add_posts(self) -> None:
        other_bytes = count_page_bytes(self.blocks | {"run": encode_json(self.run)})
        blocks, self.run["chunkEnds"] = encode_held_posts(
            self._documents,
            self._post_topics,
            self._codes,
            self._assignments,
            Mentions(self._directory, self._post_topics["id"]) if self.run["hasMentions"] else None,
            MAX_DATA_BYTES - other_bytes,
        )
        self.blocks |= blocks
