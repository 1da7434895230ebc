"""The columns of a formula as categories, numbers or dates, and the checks that need their data."""

import math
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from siyaq.analysis.statistics.facets import (
    convert_to_local_times,
    encode_column,
    is_date_column,
    parse_numbers,
)
from siyaq.analysis.statistics.formulas import (
    CATEGORY,
    MAX_COEFFICIENTS,
    Factor,
    Formula,
    create_formula_error,
)

MAX_LEVELS = 100
MIN_TIME_STEPS = 100  # dates are rounded down to the coarsest unit that their span has this often
_LOWER_LIMITS = {"log": 0, "log1p": -1}


@dataclass(frozen=True, eq=False)
class Variable:
    """A column's distinct values in order, and each post's index among them or -1."""

    kind: str  # category, number or date
    labels: np.ndarray
    numbers: np.ndarray  # a date's is in days since the first, and a category's is its index
    codes: np.ndarray

    def select_rows(self, rows: np.ndarray) -> Variable:
        """Return the posts at `rows`, which all have a value, without the unused values."""
        used, codes = np.unique(self.codes[rows], return_inverse=True)
        return Variable(self.kind, self.labels[used], self.numbers[used], codes)


def read_variables(
    formula: Formula, covariates: pa.Table, is_included: np.ndarray | bool = True
) -> tuple[np.ndarray, dict[str, Variable]]:
    """Return the included rows that have all the columns of `formula`, and those columns.

    Raises:
        SiyaqError: If a column does not suit its use, or there are too many coefficients.
    """
    variables = {name: _read_variable(formula, name, covariates[name]) for name in formula.columns}
    is_complete = np.all([variable.codes >= 0 for variable in variables.values()], axis=0)
    rows = np.flatnonzero(is_complete & is_included)
    if not len(rows):
        raise create_formula_error(formula.text, "no post has a topic and a value in every column")
    variables = {name: variable.select_rows(rows) for name, variable in variables.items()}
    widths = {f: _count_coefficients(formula, f, variables[f.column]) for f in formula.factors}
    # A category keeps its reference level in a term, unless the term without it is present.
    present = {frozenset(), *map(frozenset, formula.terms)}
    coefficient_count = sum(
        math.prod(
            widths[f]
            + (variables[f.column].kind == "category" and frozenset(term) - {f} not in present)
            for f in term
        )
        for term in formula.terms
    )
    if coefficient_count > MAX_COEFFICIENTS:
        cause = f"there are more than {MAX_COEFFICIENTS} coefficients: remove an interaction"
        raise create_formula_error(formula.text, cause)
    for factor in formula.factors:
        if factor.function == CATEGORY and factor.argument is not None:
            variables[factor.column] = _set_reference(formula, factor, variables[factor.column])
    return rows, variables


def _read_variable(formula: Formula, name: str, column: pa.ChunkedArray) -> Variable:
    functions = {factor.function for factor in formula.factors if factor.column == name}
    if is_date_column(column):
        variable = _read_dates(column)
    else:
        texts, codes = encode_column(column)
        labels, (numbers, is_text) = np.array(texts, object), parse_numbers(texts)
        if is_text.any():
            if numeric_functions := [f for f in functions if f and f != CATEGORY]:
                cause = f"needs numbers, but {name} has the value {labels[is_text][0][:40]!r}"
                raise create_formula_error(formula.text, f"{min(numeric_functions)}() {cause}")
            return Variable("category", labels, np.arange(len(labels)), codes)
        known = np.flatnonzero(~np.isnan(numbers))
        distinct, firsts = np.unique(numbers[known], return_index=True)
        indices = np.where(np.isnan(numbers), -1, distinct.searchsorted(numbers))
        variable = Variable(
            "number", labels[known[firsts]], distinct, np.append(indices, -1)[codes]
        )
    if CATEGORY not in functions:
        return variable
    if functions != {CATEGORY}:
        raise create_formula_error(formula.text, f"{name} is both a category and a number")
    return Variable("category", variable.labels, variable.numbers, variable.codes)


def _read_dates(column: pa.ChunkedArray) -> Variable:
    times = convert_to_local_times(column)
    for unit in "Dhms":
        rounded = times.astype(f"datetime64[{unit}]")
        if np.array_equal(rounded, times) or np.ptp(rounded.astype(np.int64)) >= MIN_TIME_STEPS:
            break
    codes = np.full(len(column), -1)
    distinct, codes[column.is_valid().to_numpy()] = np.unique(rounded, return_inverse=True)
    labels = np.datetime_as_string(distinct, "m" if unit == "h" else None).astype(object)
    return Variable("date", labels, (distinct - distinct[:1]) / np.timedelta64(1, "D"), codes)


def _count_coefficients(formula: Formula, factor: Factor, variable: Variable) -> int:
    """Return the number of columns that `factor` has in a design matrix, or raise `SiyaqError`."""
    name, value_count = factor.column, len(variable.labels)
    width = factor.argument if factor.function in ("bs", "poly") else 1
    if value_count == 1:
        cause = f"{name} has only the value {variable.labels[0][:40]!r}"
    elif variable.kind == "category" and value_count > MAX_LEVELS:
        cause = f"{name} has {value_count:,} values, and the limit is {MAX_LEVELS}: "
        cause += f"group them, or use cluster({name})"
    elif value_count <= width:
        cause = f"{name} has {value_count} values, too few for {factor.function}() with {width}"
    elif variable.numbers[0] <= _LOWER_LIMITS.get(factor.function or "", -math.inf):
        cause = f"{factor.function}() is undefined where {name} is {variable.labels[0]}"
    else:
        return value_count - 1 if variable.kind == "category" else width
    raise create_formula_error(formula.text, cause)


def _set_reference(formula: Formula, factor: Factor, variable: Variable) -> Variable:
    """Move the reference level of `factor` to the front."""
    if factor.argument not in variable.labels:
        cause = f"{factor.column} has no value {factor.argument!r}"
        raise create_formula_error(formula.text, cause)
    order = np.argsort(variable.labels != factor.argument, kind="stable")
    codes = np.argsort(order)[variable.codes]
    return Variable(variable.kind, variable.labels[order], variable.numbers[order], codes)
