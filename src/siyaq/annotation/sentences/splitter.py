"""Rule-based sentence splitting for English, Arabic and Chinese, optionally refined by Punkt."""

import re
from collections.abc import Callable, Iterator
from itertools import pairwise

from siyaq.annotation.spans import Bounds, trim_bounds

_TERMINATORS = ".!?؟۔…。！？"
# The pattern starts with a character class, which `re` scans for quickly, and then looks behind to
# identify the character. A URL is matched only to skip it, and a decimal point is not matched.
_TERMINATOR = re.compile(
    rf"[{_TERMINATORS}:](?:(?:(?<=http:)//|(?<=https:)//|(?<=www\.))\S*[^\s.!?]|(?<!:)(?<!\.(?=[0-9]))"
    rf"(?P<more>[{_TERMINATORS}]*)(?:[\"'”“’»」』)\]）]{{1,4}}(?![^\W\u3400-\u9fff]))?)"
)
_LINE = re.compile(r"[^\n\r\u2028\u2029]+")
_WORD_BEFORE = re.compile(r" ?([\w.\u064b-\u0652]*)")  # matched on the reversed text
_WORD_AFTER = re.compile(r"([\s\u200e\u200f]*)[\"'“‘«(\[]{0,3}(\w{1,20}|.?)")
_DOTTED_ABBREVIATION = re.compile(r"(?:[^\W\d]{1,2}\.)+[^\W\d]")
_CHINESE_ATTRIBUTION = re.compile(r"[^，。！？“「]{1,12}[说說问問道]。")
_ENUMERATOR = re.compile(r"\s*\d{1,2}")


def make_word_set(words: str) -> frozenset[str]:
    """Return the set of the whitespace-separated `words`."""
    return frozenset(words.split())


# A name or a number follows these, so their full stop never ends a sentence.
_TITLES = make_word_set(
    "mr mrs ms dr prof sen rep gov gen col lt sgt capt cpl rev hon pres st mt messrs vs v cf e.g "
    "i.e approx د أ ا أ.د ا.د ود لد وأ ص ج ط ت ب ق س ش ك"
)
_NUMBER_PREFIXES = make_word_set(
    "no nos fig vol p pp art ch sec jan feb mar apr jun jul aug sep sept oct nov dec"
)
# These end a sentence only if one of `_SENTENCE_STARTERS` follows.
_ABBREVIATIONS = make_word_set("inc corp co ltd bros jr sr etc ave blvd dept est al")
_SENTENCE_STARTERS = make_word_set(
    "The It He She They We I You This That These There But However In On At If When An His Her "
    "Its Their Then And What"
)
_UNFINISHED_ENDINGS = (",", "،", "，", " the", " an", " of", " has", " and")
_SPELLED_LETTERS = make_word_set("بي سي دي جي تي إف اف إم ام إن إس اس آر آي كي إل إتش دبليو")


def _is_arabic(word: str) -> bool:
    return "\u0621" <= word[:1] <= "\u064a" or "\u0671" <= word[:1] <= "\u06d3"


def _is_chinese(word: str) -> bool:
    return "\u3400" <= word[:1] <= "\u9fff"


def _iter_paragraphs(text: str) -> Iterator[Bounds]:
    """Yield the bounds of each line, after rejoining lines that were hard-wrapped."""
    lines = [line.span() for line in _LINE.finditer(text)]
    if len(lines) < 2:
        yield from lines
        return
    width = max(end - start for start, end in lines)
    full_line_count = sum(
        end - start > 0.7 * width and text[end - 1] not in ".!?؟。" for start, end in lines
    )
    is_hard_wrapped = 40 <= width <= 100 and full_line_count >= max(3, len(lines) / 3)
    paragraph_start = lines[0][0]
    for (start, end), (next_start, _) in pairwise(lines):
        is_unterminated = start > lines[0][0] and text[end - 1] not in ".!?؟:"
        is_wrapped_line = (
            is_hard_wrapped
            and (is_unterminated or end - start > 0.7 * width)
            and text[next_start].strip()
        )
        continues_in_lowercase = text[next_start].islower() and text[end - 1] not in ".!?"
        continues = (
            text.endswith(_UNFINISHED_ENDINGS, start, end)
            or is_wrapped_line
            or (continues_in_lowercase and (is_hard_wrapped or end - start >= 40))
        )
        if text[end:next_start] not in ("\n", "\r\n") or not continues or text[start:end].isupper():
            yield paragraph_start, end
            paragraph_start = next_start
    yield paragraph_start, lines[-1][1]


def _is_full_stop_boundary(previous_word: str, has_space: bool, next_word: str) -> bool:
    """Return whether a single full stop between these words ends a sentence."""
    lower = previous_word.lower()
    if lower in _TITLES or (lower in _NUMBER_PREFIXES and next_word[:1].isdigit()):
        return False
    if not has_space and not _is_chinese(next_word):
        if _is_arabic(next_word):  # an omitted space, except in an abbreviation like ق.م
            return len(next_word) > 1
        return (
            previous_word[-2:].islower()
            and len(previous_word) > 2
            and next_word in _SENTENCE_STARTERS
        )
    if _is_arabic(previous_word):
        if previous_word in _SPELLED_LETTERS:
            return next_word not in _SPELLED_LETTERS
        if len(previous_word) == 1 or _DOTTED_ABBREVIATION.fullmatch(
            previous_word
        ):  # an initial, or the era of a year
            return next_word.startswith(("و", "ف")) and previous_word[-1] in "مه"
        return True
    is_initial = len(previous_word) == 1 and previous_word.isupper()
    if is_initial or lower in _ABBREVIATIONS or _DOTTED_ABBREVIATION.fullmatch(previous_word):
        return next_word in _SENTENCE_STARTERS
    return not (
        next_word[0].islower() and previous_word.istitle() and len(previous_word) <= 5
    )  # Calif. plant


def split_sentences(text: str, punkt: Callable[[str], bool] | None = None) -> list[Bounds]:
    """Return the bounds of each sentence. `punkt` can veto a boundary at a full stop."""
    sentences = []
    for start, end in _iter_paragraphs(text):
        for terminator in _TERMINATOR.finditer(text, start, end):
            if terminator["more"] is not None and _ends_sentence(
                text, start, terminator, end, punkt
            ):
                sentences.append(trim_bounds(text, start, terminator.end()))
                start = terminator.end()
        sentences.append(trim_bounds(text, start, end))
    return [(start, end) for start, end in sentences if start < end]


def _ends_sentence(
    text: str, start: int, terminator: re.Match[str], end: int, punkt: Callable[[str], bool] | None
) -> bool:
    following = _WORD_AFTER.match(text, terminator.end(), end)
    preceding = _WORD_BEFORE.match(
        text[max(start, terminator.start() - 24) : terminator.start()][::-1]
    )
    assert following and preceding  # both patterns match the empty string
    previous_word, (gap, next_word) = preceding[1][::-1], following.groups()
    punctuation = text[terminator.start() : terminator.end("more")]
    has_closing_mark = terminator.end() > terminator.end("more")
    if not next_word or next_word in ",،;؛，." or terminator.start() == start:
        return False
    if punctuation[-1] in "。！？":
        return not (has_closing_mark and _CHINESE_ATTRIBUTION.match(text, terminator.end(), end))
    if punctuation[-1] == "…" or punctuation.endswith(
        ".."
    ):  # an ellipsis is usually not a boundary
        return next_word[0].isupper() and next_word != "I"
    if has_closing_mark and (
        next_word[0].islower() or next_word.startswith(("قال", "يقول", "تقول"))
    ):
        return False
    if punctuation != "." or has_closing_mark:
        return bool(gap) or not next_word.isascii() or next_word[0].isupper()
    if terminator.start() - start < 8 and _ENUMERATOR.fullmatch(text, start, terminator.start()):
        return False
    if not _is_full_stop_boundary(previous_word, bool(gap), next_word):
        return False
    return punkt is None or not previous_word or punkt(f"{previous_word}. {next_word}")
