"""Parsing of the user's English sentiment lists and corrections, and construction of a lexicon."""

import math
from collections.abc import Iterable
from dataclasses import replace

from siyaq.errors import SiyaqError
from siyaq.io.files import StrPath, read_numbered_lines
from siyaq.io.user_tables import read_records, read_rows
from siyaq.lexicon.sentiment import (
    CORRECTION_ORIGIN,
    LANGUAGE_NAMES,
    STRONG_WEIGHT,
    SentimentEntry,
    SentimentLexicon,
    detect_lexicon_language,
    fold_word,
    get_polarity,
)
from siyaq.text.arabic import normalize
from siyaq.utils.logging import logger

MAX_ENTRY_LENGTH = 100  # characters
MAX_WEIGHT = 10.0
_SIGN_BY_LABEL = {
    normalize(name): sign
    for sign, names in (
        (1, "positive pos + 1 +1 1.0 إيجابي 正面 积极"),
        (-1, "negative neg - -1 -1.0 سلبي 负面 消极"),
        (0, "neutral neu 0 0.0 محايد 中性"),
    )
    for name in names.split()
}


def parse_polarity(label: str, location: str) -> int:
    """Return 1, -1 or 0 for a polarity's name or number. `location` prefixes the error message."""
    sign = _SIGN_BY_LABEL.get(normalize(label.strip().lower()))
    if sign is None:
        raise SiyaqError(f"{location}: {label[:40]!r} is not positive, negative or neutral")
    return sign


def build_lexicon(
    positive_path: StrPath | None = None,
    negative_path: StrPath | None = None,
    corrections_path: StrPath | None = None,
    everyday_words: bool = True,
) -> SentimentLexicon:
    """Translate the English lists, or without any load the shipped lexicon, and add corrections."""
    if positive_path or negative_path:
        from siyaq.lexicon.sentiment_translation import translate_lexicon  # loads WordNet

        word_lists = [
            read_word_list(path) if path else [] for path in (positive_path, negative_path)
        ]
        lexicon = translate_lexicon(assign_signs(*word_lists), is_user_list=True)
    else:
        lexicon = SentimentLexicon.load()
    lexicon = replace(lexicon, everyday_words=everyday_words)
    if corrections_path:
        lexicon = replace(lexicon, corrections=read_corrections(corrections_path, lexicon))
    return lexicon


def read_word_list(path: StrPath) -> list[str]:
    """Read 1 English word or phrase per line. Lines that start with ; or # are comments."""
    words = []
    for line_number, line in read_numbered_lines(path):
        if line.lstrip().startswith((";", "#")):
            continue
        word = " ".join(line.strip(' \t,;"\ufeff').replace("_", " ").split())
        if "\t" in line.strip() or {",", ";"} & set(word) or len(word) > MAX_ENTRY_LENGTH:
            raise SiyaqError(f"{path}, line {line_number}: expected 1 word or phrase per line")
        if detect_lexicon_language(word) != "en":
            raise SiyaqError(
                f"{path}, line {line_number}: {word!r} is not English. Put Arabic and Chinese "
                "words in sentiment.corrections"
            )
        if word:
            words.append(word.lower())
    if not words:
        raise SiyaqError(f"{path} has no words")
    return words


def assign_signs(positive: Iterable[str], negative: Iterable[str]) -> dict[str, int]:
    """Map each word to 1 or -1. Words in both lists are omitted."""
    positive_set, negative_set = set(positive), set(negative)
    if conflicts := sorted(positive_set & negative_set):
        logger.warning(
            f"Ignoring words listed as both positive and negative: {', '.join(conflicts[:20])}"
        )
    return dict.fromkeys(positive_set - negative_set, 1) | dict.fromkeys(
        negative_set - positive_set, -1
    )


def read_corrections(path: StrPath, lexicon: SentimentLexicon) -> list[SentimentEntry]:
    """Read a table with the columns `word`, `polarity` and optionally `weight`.

    Rows that repeat the polarity and weight in `lexicon` are skipped, so an edited review sheet
    yields only its edits.
    """
    current_entries = {language: lexicon.resolve_entries(language) for language in LANGUAGE_NAMES}
    corrections: dict[str, tuple[int, SentimentEntry]] = {}
    for line_number, record in _read_correction_records(path):
        location = f"{path}, line {line_number}"
        word = " ".join(record["word"].split())
        language = detect_lexicon_language(word)
        key = fold_word(word, language)
        if not any(map(str.isalnum, key)):
            raise SiyaqError(f"{location}: the word is missing (emoji cannot be corrected)")
        if len(word) > MAX_ENTRY_LENGTH:
            raise SiyaqError(
                f"{location}: a word or phrase has at most {MAX_ENTRY_LENGTH} characters"
            )
        sign = parse_polarity(record["polarity"], location)
        weight = sign * _parse_weight(record["weight"], location)
        current = current_entries[language].get(key)
        if current and record["weight"] and current.weight == weight:
            continue
        if key in corrections and get_polarity(corrections[key][1].weight) != get_polarity(weight):
            raise SiyaqError(
                f"{location}: {word} has another polarity on line {corrections[key][0]}"
            )
        corrections[key] = (
            line_number,
            SentimentEntry(word, weight, CORRECTION_ORIGIN, current.pos if current else ""),
        )
    return [entry for _, (_, entry) in sorted(corrections.items())]


def _read_correction_records(path: StrPath) -> Iterable[tuple[int, dict[str, str]]]:
    """Return the rows below the header, or all rows if the first one is itself a correction."""
    rows = list(read_rows(path))
    if rows and (
        len(first_cells := rows[0][1]) < 2
        or normalize(first_cells[1].lower()) not in _SIGN_BY_LABEL
    ):
        return read_records(path, ["word", "polarity"], ["weight"])
    column_names = ("word", "polarity", "weight")
    return [
        (line_number, dict(zip(column_names, [*cells, "", ""], strict=False)))
        for line_number, cells in rows
    ]


def _parse_weight(cell: str, location: str) -> float:
    try:
        magnitude = abs(float(cell.replace(",", ".") or STRONG_WEIGHT))
    except ValueError:
        magnitude = math.nan
    if not magnitude <= MAX_WEIGHT:
        raise SiyaqError(
            f"{location}: the weight {cell[:40]!r} is not a number up to {MAX_WEIGHT:g}"
        )
    return magnitude or STRONG_WEIGHT
