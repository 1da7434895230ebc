"""Regressions of each topic's prevalence on covariates, as in stm (Roberts and others, 2019)."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa

from siyaq.analysis.statistics import inference
from siyaq.analysis.statistics.clusters import identifies_authors
from siyaq.analysis.statistics.design import Design
from siyaq.analysis.statistics.facets import encode_column
from siyaq.analysis.statistics.formulas import Formula, parse_formula
from siyaq.analysis.statistics.prevalence import Prevalence
from siyaq.analysis.statistics.regression import Estimates, Factorization, estimate_contrasts
from siyaq.analysis.statistics.variables import Variable, read_variables
from siyaq.outputs.statistics import CURVE_SCHEMA, EFFECT_SCHEMA, build_table
from siyaq.utils.logging import logger


def estimate_effects(
    prevalence: Prevalence,
    covariates: pa.Table,
    formulas: Sequence[str],
    aliases: Mapping[str, str] | None = None,
) -> tuple[pa.Table, pa.Table]:
    """Return the rows of effects.csv and of effect_curves.csv.

    Args:
        prevalence: The posts. Those without a topic, or without a formula's columns, are left out.
        covariates: A row for each post. A column of texts that are all numbers is numeric.
        formulas: Formulas over the columns of `covariates`.
        aliases: Maps further names to those columns.

    Raises:
        SiyaqError: If a formula is invalid, or does not suit its columns.
    """
    effects, curves = [EFFECT_SCHEMA.empty_table()], [CURVE_SCHEMA.empty_table()]
    for text in formulas:
        formula = parse_formula(text, covariates.column_names, aliases)
        regression = _Regression(prevalence, covariates, formula)
        effects.append(regression.build_effect_table())
        curves += regression.build_curve_tables()
    return pa.concat_tables(effects), pa.concat_tables(curves)


class _Regression:
    """One formula's estimates: those of its coefficients, followed by those of its curves."""

    def __init__(self, prevalence: Prevalence, covariates: pa.Table, formula: Formula) -> None:
        self._prevalence, self._formula = prevalence, formula
        rows, variables = read_variables(formula, covariates, prevalence.has_topic)
        if omitted_count := prevalence.has_topic.sum() - len(rows):
            logger.warning(f"{formula.text}: {omitted_count:,} posts lack a value and are left out")
        authors, self._cluster_name = _select_clusters(
            prevalence, covariates, formula, rows, variables
        )
        self._sample = replace(prevalence.select_rows(rows), authors=authors)
        self._design = design = Design(formula, variables)
        factorization = Factorization(design.matrix, np.bincount(design.patterns))
        self._is_independent = factorization.is_independent
        names = np.array(design.term_names, object)
        self._term_names = names[self._is_independent]
        if len(dependent := names[~self._is_independent]):
            listed = ", ".join(dependent[:5]) + (", …" if len(dependent) > 5 else "")
            logger.warning(
                f"{formula.text}: omitting {listed} as collinear with earlier terms, whose "
                "estimates therefore include those effects"
            )
        self._curves = list(design.iter_curves())
        self._estimable = [factorization.find_estimable(curve.rows) for curve in self._curves]
        contrasts = [np.eye(len(names))[self._is_independent], *(c.rows for c in self._curves)]
        self._estimates = estimate_contrasts(
            self._sample,
            design.patterns,
            factorization,
            np.vstack(contrasts),
            bool(formula.cluster),
        )

    def build_effect_table(self) -> pa.Table:
        result = Estimates(*(array[: len(self._term_names)].copy() for array in self._estimates))
        self._confirm_within_languages(result)
        p_values = np.where(result.is_testable, result.p_value, 1)
        q_values = inference.compute_q_values(p_values, result.is_testable)
        directions = inference.find_directions(result.estimate, q_values)
        verdicts = "negative", "no clear effect", "positive"
        columns = result._asdict() | {
            "formula": self._formula.text,
            "topic": self._prevalence.topic_ids,
            "term": self._term_names[:, None],
            "p_value": p_values,
            "q_value": q_values,
            "post_count": len(self._design.patterns),
            "clustered_by": self._cluster_name,
            "verdict": inference.name_verdicts(directions, result.is_testable, verdicts),
        }
        return build_table(EFFECT_SCHEMA, columns, np.ones(q_values.shape, bool))

    def build_curve_tables(self) -> list[pa.Table]:
        tables, start = [], len(self._term_names)
        for curve, is_estimable in zip(self._curves, self._estimable, strict=True):
            result = Estimates(*(a[start : start + len(curve.rows)].T for a in self._estimates))
            columns = curve._asdict() | {
                "formula": self._formula.text,
                "topic": self._prevalence.topic_ids[:, None],
                "value": curve.values,
                "share": result.estimate.clip(0, 1),
                "ci_low": result.ci_low.clip(0, 1),
                "ci_high": result.ci_high.clip(0, 1),
            }
            mask = np.broadcast_to(is_estimable, result.estimate.shape)
            tables.append(build_table(CURVE_SCHEMA, columns, mask))
            start += len(curve.rows)
        return tables

    def _confirm_within_languages(self, result: Estimates) -> None:
        """Require each effect on a topic that some languages lack to hold in the others alone."""
        matrix = self._design.matrix[:, self._is_independent]
        contrasts = np.eye(matrix.shape[1])
        for rows, columns in self._prevalence.iter_language_subsets(self._sample):
            if not len(rows):
                result.is_testable[:, columns] = False
                continue
            subset = self._sample.select_topics(columns).select_rows(rows)
            patterns = self._design.patterns[rows]
            factorization = Factorization(matrix, np.bincount(patterns, minlength=len(matrix)))
            restricted = estimate_contrasts(
                subset, patterns, factorization, contrasts, bool(self._formula.cluster)
            )
            agrees = restricted.estimate * result.estimate[:, columns] > 0
            inference.require_confirmation(result.p_value, columns, restricted.p_value, agrees)
            is_estimable = factorization.find_estimable(contrasts)[:, None]
            result.is_testable[:, columns] &= restricted.is_testable & is_estimable


def _select_clusters(
    prevalence: Prevalence,
    covariates: pa.Table,
    formula: Formula,
    rows: np.ndarray,
    variables: dict[str, Variable],
) -> tuple[np.ndarray | None, str]:
    """Return the cluster of each of `rows` and the name of their column, or None and ""."""
    if formula.cluster and formula.cluster in covariates.column_names:
        return encode_column(covariates[formula.cluster])[1][rows], formula.cluster
    if formula.cluster or prevalence.authors is None:
        return None, ""
    authors = prevalence.authors[rows]
    factors = [variable.codes for variable in variables.values() if variable.kind == "category"]
    if authors.max() < 0 or any(identifies_authors(codes, authors) for codes in factors):
        return None, ""
    return authors, "author"
