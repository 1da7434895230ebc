"""Arabic normalisation, light stemming, stop words and Buckwalter transliteration.

`apply_light_normalization` and `split` match Lucene's ArabicNormalizer and ArabicStemmer (Larkey's
light10). `normalize_spelling` runs first, and merges the variants that those leave distinct.
This is the only module that imports pyarabic, which is licensed under the GPL.
"""

import re
import warnings
from collections.abc import Sequence
from functools import cache, lru_cache
from itertools import product
from typing import TYPE_CHECKING, NamedTuple

from siyaq.errors import SiyaqError
from siyaq.text.builtin_stop_lists import read_builtin_stop_lists
from siyaq.text.characters import normalize_unicode

# pyarabic has invalid escape sequences, which Python reports whenever it compiles the package.
with warnings.catch_warnings(action="ignore", category=SyntaxWarning):
    from pyarabic import araby, trans

if TYPE_CHECKING:
    import pyarrow as pa

_BASIC_LETTERS = re.compile("[ء-غف-ي]*")
_OTHER_CHARACTERS = re.compile("[^ء-غف-ي\n]+")
# A hamza or madda may be typed as a combining mark, which must first be composed with its letter.
_COMBINING_MARKS = araby.MADDA_ABOVE + araby.HAMZA_ABOVE + araby.HAMZA_BELOW
_COMBINING_MARK_TO_LINE_END = re.compile(f"[{_COMBINING_MARKS}].*")
_DIACRITICS = dict.fromkeys({*araby.DIACRITICS, araby.TATWEEL, "ۥ", "ۦ"} - set(_COMBINING_MARKS))
_DIGITS = {chr(zero + n): str(n) for zero in (0x660, 0x6F0) for n in range(10)}
_CHARACTER_TRANSLATION = str.maketrans({**_DIACRITICS, **_DIGITS, "ٱ": araby.ALEF})
_PERSIAN_TO_ARABIC = {"ک": araby.KAF, "ی": araby.YEH, "ھ": araby.HEH, "ہ": araby.HEH, "ۃ": "ة"}
_ALEF_VARIANTS = dict.fromkeys(
    [araby.ALEF_MADDA, araby.ALEF_HAMZA_ABOVE, araby.ALEF_HAMZA_BELOW], "ا"
)
_LIGHT_REPLACEMENTS = {
    **dict.fromkeys([*araby.TASHKEEL, araby.TATWEEL], ""),
    **_ALEF_VARIANTS,
    araby.ALEF_MAKSURA: araby.YEH,
    araby.TEH_MARBUTA: araby.HEH,
}

# Removing an affix must leave 2 letters, and removing a single waw 3. At most 1 prefix is removed,
# but each suffix is tried in order from the end, so that pattern matches the reversed word. The
# input has 1 word per line.
_PREFIX = re.compile("\n(?:(?:ال|وال|بال|كال|فال|لل)(?=..)|و(?=...))")
_SUFFIXES = ("ها", "ان", "ات", "ون", "ين", "يه", "ية", "ه", "ة", "ي")
_REVERSED_SUFFIXES = re.compile(
    f"\n(?=[{''.join(suffix[-1] for suffix in _SUFFIXES)}])"
    + "".join(f"(?:{suffix[::-1]}(?=..)|)" for suffix in _SUFFIXES)
)

_ARTICLES = ("ال", "وال", "بال", "لل")
_PARTICLES = frozenset({"في", "فى", "على", "إلى", "عن", "أن", "هذا", "هذه", "مع", "لا", "مش"})
# Frequent words whose reversal is not a word.
_NON_REVERSIBLE_WORDS = frozenset({"في", "من", "عن", "أن", "هذا", "كان", "ذلك"})
_PERSIAN_PARTICLES = frozenset({"در", "از", "را", "است", "كه", "براي", "شده", "بود", "نيست"})

_FROM_BUCKWALTER = {**trans.t2a_table, "{": "ٱ", "P": "پ", "J": "چ", "V": "ڤ", "G": "گ"}
_PRESENTATION_FORM = re.compile("[\ufb50-\ufdff\ufe70-\ufefc]")
_TO_ARABIC = str.maketrans(_FROM_BUCKWALTER)
_TO_LATIN = str.maketrans({arabic: latin for latin, arabic in _FROM_BUCKWALTER.items()})


class WordParts(NamedTuple):
    """The result of light stemming. Concatenated, the 3 fields give the normalised word."""

    prefix: str
    stem: str
    suffix: str


def normalize_characters(text: str) -> str:
    """Return `text` in standard letters and digits, without diacritics, tatweel or bidi marks."""
    if _BASIC_LETTERS.fullmatch(text):
        return text
    text = _OTHER_CHARACTERS.sub(lambda match: _strip_diacritics(match[0]), text)
    return _compose_marks(text) if any(mark in text for mark in _COMBINING_MARKS) else text


def normalize_spelling(text: str) -> str:
    """Apply `normalize_characters`, and replace Persian and Urdu keyboard variants of letters."""
    return (
        text
        if _BASIC_LETTERS.fullmatch(text)
        else _replace_letters(normalize_characters(text), _PERSIAN_TO_ARABIC)
    )


def apply_light_normalization(text: str) -> str:
    """Remove diacritics and tatweel, and merge often confused letters: أ إ آ ا, ى ي, ة ه."""
    return _replace_letters(text, _LIGHT_REPLACEMENTS)


def normalize(text: str) -> str:
    """Return the canonical spelling of Arabic text.

    Folds presentation forms, Persian keyboard letters and Arabic-Indic digits, then applies the
    rules of Lucene's ArabicNormalizer.

    Args:
        text: A word, or any longer text.

    Returns:
        The text without diacritics or tatweel, and with the variants of alef, yeh and teh marbuta
        merged.
    """
    return apply_light_normalization(normalize_spelling(text))


@lru_cache(maxsize=1024)
def _strip_diacritics(text: str) -> str:
    # Normalise twice, because removing a tatweel can make 2 marks adjacent.
    return normalize_unicode(normalize_unicode(text).translate(_CHARACTER_TRANSLATION))


def _compose_marks(text: str) -> str:
    """Change only the lines with a combining mark, so that no line's result depends on others."""
    pieces: list[str] = []
    position = 0
    for match in _COMBINING_MARK_TO_LINE_END.finditer(text):
        start = text.rfind("\n", 0, match.start()) + 1
        line = normalize_unicode(_replace_letters(text[start : match.end()], _PERSIAN_TO_ARABIC))
        pieces += text[position:start], _replace_letters(line, dict.fromkeys(_COMBINING_MARKS, ""))
        position = match.end()
    return "".join([*pieces, text[position:]])


def _replace_letters(text: str, replacements: dict[str, str]) -> str:
    for old, new in replacements.items():  # many times faster than str.translate, outside ASCII
        text = text.replace(old, new)
    return text


def split(normalized: str) -> WordParts:
    """Split a word into prefix, stem and suffix with the light10 stemmer.

    Args:
        normalized: A word as `normalize` returns it.

    Returns:
        The named tuple `(prefix, stem, suffix)`. A missing affix is an empty string.

    References:
        Larkey, Ballesteros and Connell (2007), Light Stemming for Arabic Information Retrieval.
    """
    return WordParts(*(column[0] for column in split_words([normalized])))


def split_words(normalized: list[str]) -> tuple[list[str], list[str], list[str]]:
    """Return the prefixes, stems and suffixes of normalised words, in 1 pass for each rule."""
    if not normalized:
        return [], [], []
    lines = _strip_prefixes("\n".join(normalized))
    remainders, word_stems = lines.split("\n"), _strip_suffixes(lines).split("\n")
    return (
        list(map(str.removesuffix, normalized, remainders, strict=True)),
        word_stems,
        list(map(str.removeprefix, remainders, word_stems, strict=True)),
    )


def stem_word(word: str) -> str:
    """Normalise and stem `word`."""
    return _stem_lines(word)


def stems(words: Sequence[str]) -> list[str]:
    """Return `stem_word` of each word, in 1 pass over all words for each rule."""
    return _stem_lines("\n".join(words)).split("\n") if words else []


def stem_column(words: pa.Array) -> pa.DictionaryArray:
    """Normalise and stem an Arrow column, in time proportional to its distinct words.

    Args:
        words: A string array of shape (tokens,). No word may contain a line break.

    Returns:
        The dictionary-encoded terms, of shape (tokens,). Nulls are preserved.
    """
    import pyarrow as pa
    import pyarrow.compute as pc

    encoded = words.dictionary_encode()
    distinct = pa.ListArray.from_arrays([0, len(encoded.dictionary)], encoded.dictionary)
    lines = pc.binary_join(distinct, pa.scalar("\n", words.type))[0].as_py()
    terms = pc.split_pattern(pa.array([_stem_lines(lines)]), "\n").flatten()
    if len(terms) > max(len(encoded.dictionary), 1):
        raise SiyaqError("A word in `words` contains a line break")
    return pa.DictionaryArray.from_arrays(encoded.indices, terms)


def _stem_lines(lines: str) -> str:
    return _strip_suffixes(_strip_prefixes(normalize(lines)))


def _strip_prefixes(lines: str) -> str:
    return _PREFIX.sub("\n", f"\n{lines}")[1:]


def _strip_suffixes(lines: str) -> str:
    return _REVERSED_SUFFIXES.sub("\n", f"\n{lines[::-1]}")[:0:-1]


def to_buckwalter(text: str) -> str:
    """Transliterate Arabic to Buckwalter's ASCII scheme, letter by letter.

    Args:
        text: Any text. Presentation forms and Persian keyboard letters are folded first.

    Returns:
        The transliteration. Characters outside the scheme are unchanged.
    """
    # Normalise each character separately, because NFKC on the whole text would reorder diacritics.
    unshaped = _PRESENTATION_FORM.sub(lambda letter: normalize_unicode(letter[0]), text)
    return _replace_letters(unshaped, _PERSIAN_TO_ARABIC).translate(_TO_LATIN)


def from_buckwalter(text: str) -> str:
    """Transliterate Buckwalter's ASCII scheme to Arabic, letter by letter.

    Args:
        text: Text in Buckwalter transliteration.

    Returns:
        The Arabic text. Characters outside the scheme are unchanged.
    """
    return text.translate(_TO_ARABIC)


def score_direction(word: str) -> int:
    """Return a positive score if the letters are in logical order, negative if reversed, else 0."""
    if len(word) < 4 and (word in _NON_REVERSIBLE_WORDS or word[::-1] in _NON_REVERSIBLE_WORDS):
        return 2 if word in _NON_REVERSIBLE_WORDS else -1
    if len(word) < 3:
        return 0
    if word.startswith(("ة", "ى")):  # these letters occur only at the end of a word
        return -2
    if word.startswith(("ال", "وال")) or word.endswith(("ة", "ى")):
        return 2
    return -1 if len(word) > 4 and word.endswith(("لا", "لاو")) else 0


def is_language_marker(word: str) -> bool:
    """Return whether `word` indicates Arabic rather than Persian or Urdu."""
    return (len(word) > 3 and word.startswith(_ARTICLES)) or word[-1] == "ة" or word in _PARTICLES


def is_foreign_word(word: str) -> bool:
    """Return whether `word` is a Persian particle or, once normalised, has a non-Arabic letter."""
    word = normalize_spelling(word)
    return word in _PERSIAN_PARTICLES or not _BASIC_LETTERS.fullmatch(word)


def correct_keyboard_variants(words: list[str]) -> str:
    """Join `words`, with the kaf and yeh of their more probable language: keyboards mix them."""
    text = " ".join(words)
    margin = sum(map(is_language_marker, words)) - sum(map(is_foreign_word, words))
    return (
        normalize_spelling(text) if margin > 0 else to_persian_letters(text) if margin < 0 else text
    )


def to_persian_letters(text: str) -> str:
    """Replace Arabic kaf and yeh with their Persian forms."""
    return _replace_letters(text, {araby.KAF: "ک", araby.YEH: "ی"})


def is_stop_word(word: str) -> bool:
    """Return whether the unstemmed `word` is a stop word: على is, but the name علي has its stem."""
    return normalize_spelling(word) in _build_stop_words()


@cache
def _build_stop_words() -> frozenset[str]:
    """Expand the built-in list with clitics, pronouns and common misspellings."""
    sections = read_builtin_stop_lists("arabic")

    def concatenate_combinations(*parts: list[str]) -> list[str]:
        return ["".join(pieces) for pieces in product(*parts)]

    nominals = sections["nominal"] + concatenate_combinations(
        sections["nominal with pronoun"], ["", *sections["pronoun"]]
    )
    words = sections["plain"] + concatenate_combinations(
        sections["with pronoun"], ["", *sections["pronoun"]]
    )
    words += concatenate_combinations(["", "ب", "ل", "ك"], nominals)
    words = concatenate_combinations(["", "و", "ف"], words)
    spellings = set(words)
    for standard, variant in ("أا", "إا", "آا", "ىي", "ةه"):
        spellings |= {word.replace(standard, variant) for word in spellings}
    spellings |= {word[:-1] + "ى" for word in words if word.endswith("ي")}
    return frozenset(spellings.difference(sections["content"]))
