"""The default lexicon: a translation of Hu and Liu's Opinion Lexicon."""

from zipfile import ZipFile

from siyaq.io.files import StrPath
from siyaq.lexicon.sentiment import SentimentLexicon
from siyaq.lexicon.sentiment_lists import assign_signs
from siyaq.lexicon.sentiment_translation import translate_lexicon


def build_default_lexicon(opinion_lexicon_path: StrPath) -> SentimentLexicon:
    """Translate Hu and Liu's Opinion Lexicon, given as NLTK's opinion_lexicon.zip."""
    positive_words = _read_opinion_words(opinion_lexicon_path, "positive")
    negative_words = _read_opinion_words(opinion_lexicon_path, "negative")
    return translate_lexicon(assign_signs(positive_words, negative_words))


def _read_opinion_words(archive_path: StrPath, label: str) -> list[str]:
    with ZipFile(archive_path) as archive:
        lines = archive.read(f"opinion_lexicon/{label}-words.txt").decode().splitlines()
    return [line for line in lines if line and not line.startswith(";")]
