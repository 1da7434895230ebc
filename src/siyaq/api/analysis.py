"""The methods of `TopicModel` that analyse the posts which it was fitted on."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

import pandas as pd
import pyarrow as pa

from siyaq.analysis.search.ranking import search_index
from siyaq.analysis.statistics.comparisons import build_comparison_table
from siyaq.analysis.statistics.facets import build_time_facets, find_facets
from siyaq.analysis.statistics.run import read_covariates
from siyaq.analysis.statistics.trends import estimate_trends
from siyaq.api.study import Study
from siyaq.errors import SiyaqError
from siyaq.io.files import StrPath
from siyaq.models.base import validate_choice
from siyaq.outputs import paths
from siyaq.outputs.statistics import insert_topic_names, write_statistics
from siyaq.sources.fields import normalize_name

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class AnalysisMixin(ABC):
    """Statistics, search, annotations, figures and the report. Each reflects the curation."""

    @abstractmethod
    def get_topic_info(self) -> pd.DataFrame: ...

    @abstractmethod
    def _get_study(self) -> Study: ...

    def get_post_topics(self) -> pd.DataFrame:
        """Return the fitted posts, under their index, with the columns of post_topics.parquet."""
        study = self._get_study()
        results = study.build_post_topics().drop_columns("id")
        table = results.to_pandas(types_mapper={pa.int32(): pd.Int32Dtype()}.get)
        posts = study.posts.frame.drop(columns="language", errors="ignore")
        posts = posts.rename(columns={name: f"source_{name}" for name in table.columns})
        return posts.assign(**{name: column.array for name, column in table.items()})

    def get_annotations(self, table: str = "sentiment") -> pd.DataFrame:
        """Annotate the fitted posts, once, and return one of the tables.

        Args:
            table: `sentiment`, `entities` or `quotes`.

        Returns:
            That table of the `annotate` target, and `topic`. Each row has its post's index.
        """
        validate_choice("table", table, ("sentiment", "entities", "quotes"))
        study = self._get_study()
        annotations = study.annotations[table].to_pandas()
        rows = pd.Index(study.posts.ids).get_indexer(annotations["id"])
        topics = self.get_post_topics()["topic"].iloc[rows]
        return annotations.set_axis(topics.index).assign(topic=topics.array)

    def search(self, query: str, *, translate: bool = True) -> pd.DataFrame:
        """Find the fitted posts on a subject, as `siyaq search` does.

        Args:
            query: Words, "phrases", `a OR b` and `-excluded`.
            translate: Whether a word also matches its equivalents in the other languages.

        Returns:
            The matching rows of `get_post_topics`, best first, with `score`. Its
            `attrs["translations"]` has the equivalents that matched.
        """
        hits = search_index(self._get_study().search_index, query, translate)
        posts = self.get_post_topics().iloc[hits.rows].rename(columns={"score": "source_score"})
        posts = posts.assign(score=hits.scores)
        posts.attrs["translations"] = hits.translations
        return posts

    def compare_groups(self, column: str = "language") -> pd.DataFrame:
        """Compare each group of posts with the others.

        Args:
            column: `language`, or a column of the fitted DataFrame.

        Returns:
            The rows of comparisons.csv for `column`.
        """
        if not isinstance(column, str):
            raise SiyaqError(
                f"`column` must be the name of a column, not a {type(column).__name__}: fit the "
                "model on a DataFrame that has `text` and that column"
            )
        study = self._get_study()
        covariates = study.read_covariates([column])
        names = [n for n in covariates.column_names if normalize_name(n) == normalize_name(column)]
        facets = [f for f in find_facets(covariates.select(names[:1])) if f.kind != "time"]
        if not facets:
            raise SiyaqError(
                f"The fitted posts have no column {column!r} with 2 or more groups. To compare "
                "periods, use `estimate_trends`"
            )
        prevalence = study.compute_prevalence(covariates)
        return self._convert_statistics(build_comparison_table(prevalence, facets))

    def estimate_trends(self) -> pd.DataFrame:
        """Return trends.csv: each topic's share in each period of the column `date`."""
        study = self._get_study()
        covariates = study.read_covariates()
        has_dates = "date" in covariates.column_names
        if not (calendars := build_time_facets(covariates["date"]) if has_dates else []):
            raise SiyaqError("Trends need a fitted DataFrame whose `date` has 2 or more days")
        prevalence = study.compute_prevalence(covariates)
        return self._convert_statistics(estimate_trends(prevalence, calendars[0]))

    def estimate_effects(self, formula: str | Sequence[str]) -> pd.DataFrame:
        """Regress each topic's prevalence on columns of the fitted DataFrame.

        Args:
            formula: As in the setting `effects`, such as "outlet * bs(date, df=4)", or a list.

        Returns:
            The rows of effects.csv.
        """
        return self._convert_statistics(self._fit_regressions(formula)[0])

    def estimate_effect_curves(self, formula: str) -> pd.DataFrame:
        """Return effect_curves.csv for `formula`: the fitted shares along each of its variables."""
        return self._convert_statistics(self._fit_regressions(formula)[1])

    def plot_topics(self, topics: Sequence[int] | None = None) -> Figure:
        """Draw the post counts of `topics`, by default the largest."""
        from siyaq.export.figures.topics import plot_topics  # loads matplotlib

        self._get_study()
        return plot_topics(self.get_topic_info(), topics)

    def plot_trends(self, topics: Sequence[int] | None = None) -> Figure:
        """Draw `estimate_trends` for `topics`, by default those with the clearest change."""
        from siyaq.export.figures.trends import plot_trends

        return plot_trends(self.estimate_trends(), self._get_topic_names(), topics)

    def plot_comparisons(
        self, column: str = "language", topics: Sequence[int] | None = None
    ) -> Figure:
        """Draw `compare_groups` for `topics`, by default those with the clearest difference."""
        from siyaq.export.figures.estimates import plot_comparisons

        return plot_comparisons(self.compare_groups(column), self._get_topic_names(), topics=topics)

    def plot_effects(self, formula: str, topics: Sequence[int] | None = None) -> Figure:
        """Draw `estimate_effects` for `topics`, by default those with the clearest effect."""
        from siyaq.export.figures.estimates import plot_effects

        effects, curves = (table.to_pandas() for table in self._fit_regressions(formula))
        return plot_effects(effects, self._get_topic_names(), topics=topics, curves=curves)

    def plot_effect_curves(self, formula: str, topics: Sequence[int] | None = None) -> Figure:
        """Draw `estimate_effect_curves` along the formula's first number or date."""
        from siyaq.export.figures.trends import plot_effect_curves

        curves = self.estimate_effect_curves(formula)
        return plot_effect_curves(curves, self._get_topic_names(), topics=topics)

    def write_report(
        self,
        path: StrPath,
        *,
        title: str = "Topics",
        keep: Sequence[str] = (),
        effects: Sequence[str] = (),
        annotations: bool = True,
    ) -> None:
        """Write the report, an offline page that holds the posts' texts, dates and authors.

        Args:
            path: The HTML file to create or replace.
            title: The page's title.
            keep: Further columns of the fitted DataFrame to show and to compare by.
            effects: Formulas to show the effects of.
            annotations: Whether to find sentiment, names and quotations.
        """
        from siyaq.report.page import write_report

        study, keep, formulas = self._get_study(), list_strings(keep), list_strings(effects)
        with TemporaryDirectory() as directory_name:
            directory = Path(directory_name)
            if formulas:
                tables = self._fit_regressions(formulas)
                for name, table in zip((paths.EFFECTS, paths.EFFECT_CURVES), tables, strict=True):
                    write_statistics(directory / name, table, self._get_topic_names())
            study.write_results(directory, keep, annotations)
            prevalence = study.compute_prevalence(read_covariates(directory))
            settings = study.list_preprocessing_settings()
            write_report(directory, path, title=title, prevalence=prevalence, settings=settings)

    def _fit_regressions(self, formulas: str | Sequence[str]) -> tuple[pa.Table, pa.Table]:
        from siyaq.analysis.statistics.effects import estimate_effects  # loads formulaic
        from siyaq.analysis.statistics.formulas import parse_formula

        study, formulas = self._get_study(), list_strings(formulas)
        names = list(dict.fromkeys(["id", "language", *study.posts.frame.columns.drop("text")]))
        parsed = [parse_formula(text, names) for text in formulas]
        columns = {name for formula in parsed for name in (*formula.columns, formula.cluster)}
        covariates = study.read_covariates(name for name in names if name in columns)
        return estimate_effects(study.compute_prevalence(covariates), covariates, formulas)

    def _get_topic_names(self) -> dict[int, str]:
        return {topic.id: topic.name for topic in self._get_study().model.topic_set.topics}

    def _convert_statistics(self, table: pa.Table) -> pd.DataFrame:
        return insert_topic_names(table, self._get_topic_names()).to_pandas()


def list_strings(values: str | Sequence[str] | None) -> list[str]:
    """Return `values` as a list. One string is one item, not a sequence of letters."""
    return [values] if isinstance(values, str) else [] if values is None else list(map(str, values))
