"""The sentiment lexicon, in 3 layers: translated words, everyday words and corrections."""

import tomllib
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path
from typing import Any, NamedTuple

from siyaq.errors import SiyaqError
from siyaq.io.archive import read_archive, write_archive
from siyaq.io.files import StrPath, write_atomically
from siyaq.paths import RESOURCES
from siyaq.text import arabic, chinese
from siyaq.text.characters import ARABIC, HAN, detect_script, normalize_unicode
from siyaq.utils.garbage_collection import disable_gc

SENTIMENT_DIRECTORY = RESOURCES / "sentiment"
FILE_NAME = "sentiment_lexicon"
ARCHIVE_KIND, FORMAT_VERSION = "sentiment-lexicon", 1
LANGUAGE_NAMES = {"ar": "arabic", "zh": "chinese", "en": "english"}
STRONG_WEIGHT, MILD_WEIGHT = 2.0, 1.0  # 1 strong word suffices to classify a text

# Values of `SentimentEntry.origin`.
FIRST_SENSE_ORIGIN = "first sense"
SIMILAR_ORIGIN = "similar"
DERIVED_ORIGIN = "derived"
OPINION_LEXICON_ORIGIN = "opinion lexicon"
USER_LIST_ORIGIN = "own list"
EVERYDAY_ORIGIN = "everyday"
CORRECTION_ORIGIN = "correction"
TRANSLATED_ORIGINS = (FIRST_SENSE_ORIGIN, SIMILAR_ORIGIN, DERIVED_ORIGIN)

_LANGUAGE_BY_SCRIPT: dict[str | None, str] = {ARABIC: "ar", HAN: "zh"}


class SentimentEntry(NamedTuple):
    """A word or phrase of the lexicon. It is stored as a JSON array, in this field order.

    Attributes:
        word: The word or phrase, as written.
        weight: Above 0 if positive, below 0 if negative, and 0 if neutral.
        origin: One of the `*_ORIGIN` constants.
        pos: The WordNet part of speech, if known.
        english: For a translation, the English source word.
        offset: For a translation, the WordNet synset's offset.
    """

    word: str
    weight: float
    origin: str
    pos: str = ""
    english: str = ""
    offset: str = ""


def get_polarity(weight: float) -> str:
    """Return `positive`, `negative` or `neutral` for the sign of `weight`."""
    return "positive" if weight > 0 else "negative" if weight < 0 else "neutral"


def detect_lexicon_language(word: str) -> str:
    """Return `ar`, `zh` or `en`, by the script of `word`."""
    return _LANGUAGE_BY_SCRIPT.get(detect_script(word), "en")


def fold_word(word: str, language: str) -> str:
    """Return the normalised spelling that is the key for lexicon lookups."""
    if language == "ar":  # the hamza's carrier letter varies between writers
        return arabic.normalize(word).replace("ئ", "ء").replace("ؤ", "ء")
    if language == "zh":
        return chinese.to_simplified(normalize_unicode(word)).replace(" ", "")
    return normalize_unicode(word).lower().replace("’", "'").replace("-", " ")


def fold_words(words: list[str], language: str) -> list[str]:
    """Return `fold_word` of each word, in 1 pass per rule. No word may contain a line break."""
    return fold_word("\n".join(words), language).split("\n") if words else []


def read_sentiment_toml(name: str) -> dict[str, Any]:
    """Return the content of the shipped TOML file `name`."""
    return tomllib.loads((SENTIMENT_DIRECTORY / f"{name}.toml").read_text("utf-8"))


@cache
def read_word_table(name: str) -> dict[str, dict[str, list[str]]]:
    """Return a model-written TOML file's words, keyed by section and then by list name."""
    sections = read_sentiment_toml(name)
    return {
        section: {
            key: [word.replace("_", " ") for word in words.split()]
            for key, words in word_lists.items()
        }
        for section, word_lists in sections.items()
    }


def iterate_everyday_entries(language: str) -> Iterator[SentimentEntry]:
    """Yield the model-written opinion words. Of 2 with the same spelling, the later one applies."""
    table = read_word_table(f"everyday_{language}")
    for name in ("mild_verbs", "mild", "strong_verbs", "strong", "idioms"):
        magnitude = MILD_WEIGHT if name.startswith("mild") else STRONG_WEIGHT
        pos = "v" if name.endswith("verbs") else ""
        for sign, section in ((1, "positive"), (-1, "negative")):
            for word in table[section].get(name, ()):
                yield SentimentEntry(word, sign * magnitude, EVERYDAY_ORIGIN, pos)
    for word in table["neutral"]["words"]:
        yield SentimentEntry(word, 0.0, EVERYDAY_ORIGIN)


@dataclass
class SentimentLexicon:
    """Sentiment words in English, Arabic and Chinese.

    Attributes:
        matches: For each language, 1 entry for each derivation of a word from the English lists.
        arabic_words: Folded dictionary words, to distinguish a word from a stem with affixes.
        corrections: The user's entries, which override all others.
        everyday_words: Whether the model-written everyday words apply.
    """

    matches: dict[str, list[SentimentEntry]]
    arabic_words: list[str]
    corrections: list[SentimentEntry] = field(default_factory=list)
    everyday_words: bool = True

    @classmethod
    @disable_gc()
    def load(cls, directory: StrPath | None = None) -> SentimentLexicon:
        """Read the lexicon in a run's `lexicon` directory, or by default the shipped one."""
        path = Path(directory or SENTIMENT_DIRECTORY) / FILE_NAME
        header, _ = read_archive(path, ARCHIVE_KIND, FORMAT_VERSION)
        try:
            return cls(
                {
                    code: list(map(SentimentEntry._make, header["matches"][code]))
                    for code in LANGUAGE_NAMES
                },
                header["arabic_words"],
                list(map(SentimentEntry._make, header["corrections"])),
                header["everyday_words"],
            )
        except KeyError, TypeError:
            raise SiyaqError(f"{path} is damaged") from None

    def save(self, directory: StrPath) -> None:
        """Write the lexicon's archive into `directory`."""
        header = {
            "matches": self.matches,
            "arabic_words": self.arabic_words,
            "corrections": self.corrections,
            "everyday_words": self.everyday_words,
        }
        write_archive(
            Path(directory) / FILE_NAME, ARCHIVE_KIND, FORMAT_VERSION, header, {}, compress=True
        )

    def iterate_entries(self, language: str) -> Iterator[SentimentEntry]:
        """Yield every entry of `language`, in increasing order of precedence."""
        matches = self.matches[language]
        if language != "en":  # exclude the translations of neutral English words
            neutral = {key for key, entry in self.resolve_entries("en").items() if not entry.weight}
            matches = [entry for entry in matches if entry.english not in neutral]
        yield from (entry for entry in matches if entry.origin != USER_LIST_ORIGIN)
        if self.everyday_words:
            yield from iterate_everyday_entries(language)
        yield from (entry for entry in matches if entry.origin == USER_LIST_ORIGIN)
        yield from self._corrections_by_language[language]

    def resolve_entries(self, language: str) -> dict[str, SentimentEntry]:
        """Return the entry with the highest precedence for each folded word."""
        entries = list(self.iterate_entries(language))
        return dict(
            zip(fold_words([entry.word for entry in entries], language), entries, strict=True)
        )

    def write_word_lists(self, directory: StrPath) -> None:
        """Write each language's `.dic` files: the translated entries with corrections applied."""
        neutral = {fold_word(entry.word, "en") for entry in self.corrections if not entry.weight}
        for language, name in LANGUAGE_NAMES.items():
            corrections = self._corrections_by_language[language]
            corrected = {fold_word(entry.word, language) for entry in corrections}
            entries = [entry for entry in self.matches[language] if entry.english not in neutral]
            if corrected:
                entries = [
                    entry for entry in entries if fold_word(entry.word, language) not in corrected
                ]
            for polarity_name in ("positive", "negative"):
                selected = sorted(
                    entry
                    for entry in entries + corrections
                    if get_polarity(entry.weight) == polarity_name
                )
                words = list(dict.fromkeys(entry.word for entry in selected))
                _write_lines(Path(directory) / f"{name}_{polarity_name}.dic", words)
                if language != "en":
                    lines = [
                        f"{entry.word}\t{entry.english}\t{entry.pos}\t{entry.offset}"
                        for entry in selected
                    ]
                    _write_lines(Path(directory) / f"{name}_{polarity_name}_matched.dic", lines)

    @cached_property
    def _corrections_by_language(self) -> dict[str, list[SentimentEntry]]:
        return {
            language: [
                entry
                for entry in self.corrections
                if detect_lexicon_language(entry.word) == language
            ]
            for language in LANGUAGE_NAMES
        }


def _write_lines(path: Path, lines: list[str]) -> None:
    with write_atomically(path) as temporary_path:
        temporary_path.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
