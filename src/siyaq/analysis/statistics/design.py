"""The design matrix of a formula, and the rows whose fitted values are its curves."""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd
from formulaic import model_matrix

from siyaq.analysis.statistics.formulas import CATEGORY, Factor, Formula, create_formula_error
from siyaq.analysis.statistics.variables import Variable

MAX_DESIGN_CELLS = 50_000_000
MAX_CURVE_POINTS = 40
MAX_AVERAGED_PATTERNS = 500
_CALLS = {"bs": "bs({}, df={})", "poly": "poly({}, degree={})"}


class Curve(NamedTuple):
    """The mean design row for each value of `variable`, at one level of the factor `by`."""

    variable: str
    kind: str
    values: np.ndarray
    by: str
    by_value: str
    rows: np.ndarray


class Design:
    """A design matrix with one row for each pattern, which is a combination of column values.

    Attributes:
        patterns: Each post's row of `matrix`.
        matrix: Of shape (patterns, coefficients).
        term_names: The name of each coefficient.
    """

    def __init__(self, formula: Formula, variables: dict[str, Variable]) -> None:
        self._formula, self._variables = formula, variables
        self._placeholders = {name: f"_v{index}_" for index, name in enumerate(variables)}
        source = " + ".join(":".join(map(self._format_factor, term)) for term in formula.terms)
        # All the posts are evaluated, because a spline's knots are their quantiles.
        frame = self._build_frame({name: variable.codes for name, variable in variables.items()})
        matrix = model_matrix(source, frame, output="sparse", na_action="raise", context={})
        self._spec = matrix.model_spec
        firsts, self.patterns = self._find_patterns(variables)
        if len(firsts) * matrix.shape[1] > MAX_DESIGN_CELLS:
            raise create_formula_error(
                formula.text,
                f"{matrix.shape[1]} coefficients for {len(firsts):,} combinations of values "
                "are too many: remove a term, or round a column of numbers",
            )
        self.matrix: np.ndarray = matrix.tocsr()[firsts].toarray()
        self.term_names = [
            re.sub(r"_v(\d+)_", lambda match: list(variables)[int(match[1])], name)
            for name in self._spec.column_names
        ]

    def iter_curves(self) -> Iterator[Curve]:
        """Yield each variable's curve, and one for each level of an interacting factor."""
        for name, variable in self._variables.items():
            grid = np.arange(len(variable.labels))
            if variable.kind != "category":
                grid = np.unique(np.linspace(0, grid[-1], MAX_CURVE_POINTS).round().astype(int))
            rows = self._average_rows({name: grid}, self._sample_posts([name]))
            yield Curve(name, variable.kind, variable.labels[grid], "", "", rows)
            for by in self._find_interacting_factors(name):
                sample = self._sample_posts([name, by])
                for level, label in enumerate(self._variables[by].labels):
                    observed = variable.codes[self._variables[by].codes == level]
                    codes = grid[(grid >= observed.min()) & (grid <= observed.max())]
                    if len(codes):  # a curve is not extrapolated
                        fixed = {name: codes, by: np.full_like(codes, level)}
                        rows = self._average_rows(fixed, sample)
                        yield Curve(name, variable.kind, variable.labels[codes], by, label, rows)

    def _format_factor(self, factor: Factor) -> str:
        placeholder = self._placeholders[factor.column]
        if factor.function in (None, CATEGORY):
            return placeholder
        template = _CALLS.get(factor.function, f"{factor.function}({{}})")
        return template.format(placeholder, factor.argument)

    def _build_frame(self, codes: Mapping[str, np.ndarray]) -> pd.DataFrame:
        return pd.DataFrame(
            {
                self._placeholders[name]: pd.Categorical.from_codes(codes[name], variable.labels)
                if variable.kind == "category"
                else variable.numbers[codes[name]]
                for name, variable in self._variables.items()
            }
        )

    def _find_patterns(self, names: Iterable[str]) -> tuple[np.ndarray, np.ndarray]:
        """Return a post with each pattern of the columns `names`, and each post's pattern."""
        post_count = len(next(iter(self._variables.values())).codes)
        firsts, patterns = np.zeros(1, np.int64), np.zeros(post_count, np.int64)
        for name in names:
            keys = patterns * len(self._variables[name].labels) + self._variables[name].codes
            _, firsts, patterns = np.unique(keys, return_index=True, return_inverse=True)
        return firsts, patterns

    def _sample_posts(self, fixed_names: list[str]) -> tuple[np.ndarray, np.ndarray]:
        """Return posts that represent the other columns' values, and their weights."""
        posts, patterns = self._find_patterns(n for n in self._variables if n not in fixed_names)
        weights = np.bincount(patterns) / len(patterns)
        if len(posts) <= MAX_AVERAGED_PATTERNS:
            return posts, weights
        quantiles = (np.arange(MAX_AVERAGED_PATTERNS) + 0.5) / MAX_AVERAGED_PATTERNS
        sampled = posts[weights.cumsum().searchsorted(quantiles)]
        return sampled, np.full(len(sampled), 1 / len(sampled))

    def _average_rows(
        self, fixed: dict[str, np.ndarray], sample: tuple[np.ndarray, np.ndarray]
    ) -> np.ndarray:
        """Return the mean design row of `sample`, for each setting of the codes in `fixed`."""
        (posts, weights), point_count = sample, len(next(iter(fixed.values())))
        codes = {
            name: fixed[name].repeat(len(posts))
            if name in fixed
            else np.tile(variable.codes[posts], point_count)
            for name, variable in self._variables.items()
        }
        matrix = self._spec.get_model_matrix(self._build_frame(codes), context={}).toarray()
        return weights @ matrix.reshape(point_count, len(posts), -1)

    def _find_interacting_factors(self, name: str) -> list[str]:
        terms = [{factor.column for factor in term} for term in self._formula.terms]
        return [
            other
            for other, variable in self._variables.items()
            if other != name
            and variable.kind == "category"
            and any({name, other} <= term for term in terms)
        ]
