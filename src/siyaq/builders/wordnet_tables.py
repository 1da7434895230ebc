"""Construction of the shipped WordNet tables from NLTK's `wordnet`, `omw-1.4`, `extended_omw`."""

import warnings
from collections import defaultdict
from collections.abc import Iterable
from typing import Any

import pyarrow as pa
import regex
from nltk.corpus.reader.wordnet import WordNetCorpusReader

from siyaq.builders.compact_parquet import write_compact_parquet
from siyaq.builders.nltk_data import find_nltk_file, read_nltk_lines
from siyaq.io.files import StrPath
from siyaq.lexicon.wordnet import PARTS_OF_SPEECH, SEPARATOR

MAX_SENSES = 5
EXCEPTION_FILES = {"n": "noun.exc", "v": "verb.exc", "a": "adj.exc", "r": "adv.exc"}
# Parsed directly: NLTK's reader needs another release, and skips Wiktionary's Arabic (`arn`).
LEMMA_FILES = {
    "ar": ("omw-1.4", "arb/wn-data-arb.tab", r"\p{Arabic}"),
    "zh": ("omw-1.4", "cow/wn-data-cmn.tab", r"\p{Han}"),
    "ar_wiktionary": ("extended_omw", "wikt/wn-wikt-arb.tab", r"\p{Arabic}"),
    "zh_wiktionary": ("extended_omw", "wikt/wn-wikt-cmn.tab", r"\p{Han}"),
}

type Columns = dict[str, dict[str, list[str]]]  # keyed by column name, then by row key


class _EnglishWordNetReader(WordNetCorpusReader):
    def map_wn(self, version: str = "wordnet") -> None:
        """Skip the mapping between versions, which is unused and would load a second WordNet."""


def build_wordnet_tables(words_path: StrPath, synsets_path: StrPath) -> None:
    """Write the table of English words and the table of synsets."""
    with warnings.catch_warnings(action="ignore"):  # NLTK warns that it has no multilingual reader
        wordnet = _EnglishWordNetReader(find_nltk_file("wordnet", ""), None)
    _write_columns(_build_word_columns(wordnet), words_path)
    _write_columns(_build_synset_columns(wordnet), synsets_path)


def _format_synset_id(synset: Any) -> str:
    return f"{synset.offset():08}-{synset.pos().replace('s', 'a')}"


def _format_synset_ids(synsets: Iterable[Any]) -> list[str]:
    return sorted({_format_synset_id(synset) for synset in synsets})


def _build_word_columns(wordnet: WordNetCorpusReader) -> Columns:
    columns: Columns = defaultdict(dict)
    for pos in PARTS_OF_SPEECH:
        for word in wordnet.all_lemma_names(pos):
            synset_ids = dict.fromkeys(
                _format_synset_id(lemma.synset()) for lemma in wordnet.lemmas(word, pos)
            )
            columns[pos][word.replace("_", " ")] = list(synset_ids)[:MAX_SENSES]
        for line in read_nltk_lines("wordnet", EXCEPTION_FILES[pos]):
            form, *bases = (word.replace("_", " ") for word in line.split())
            columns[f"base_{pos}"][form] = bases
    return columns


def _build_synset_columns(wordnet: WordNetCorpusReader) -> Columns:
    columns: Columns = defaultdict(dict)
    parents = columns["hypernym"]
    for synset in wordnet.all_synsets():
        synset_id = _format_synset_id(synset)
        columns["en"][synset_id] = [word.replace("_", " ") for word in synset.lemma_names()]
        hypernyms = _format_synset_ids(synset.hypernyms() + synset.instance_hypernyms())
        parents[synset_id] = [
            parent for parent in hypernyms if not _is_descendant(parent, synset_id, parents)
        ][:1]
        columns["similar"][synset_id] = _format_synset_ids(synset.similar_tos())
        columns["derived"][synset_id] = _format_synset_ids(
            other.synset()
            for lemma in synset.lemmas()
            for other in lemma.derivationally_related_forms() + lemma.pertainyms()
        )
    for column, (package, file, script) in LEMMA_FILES.items():
        for line in read_nltk_lines(package, file)[1:]:
            synset_id, kind, lemma = line.split("\t")
            synset_id = synset_id.replace("-s", "-a")
            if synset_id in parents and not kind.endswith(":root") and regex.search(script, lemma):
                # Chinese adjectives are listed with a particle that is a separate token in text:
                # 可以+的.
                word = regex.sub(r"\+[的地]$|\+", "", lemma).replace("_", " ").strip()
                columns[column].setdefault(synset_id, []).append(word)
    return columns


def _is_descendant(synset: str, ancestor: str, parents: dict[str, list[str]]) -> bool:
    """Return whether `ancestor` is reachable from `synset`. WordNet 3.0 has 1 cycle of verbs."""
    return synset == ancestor or any(
        _is_descendant(parent, ancestor, parents) for parent in parents.get(synset, [])
    )


def _write_columns(columns: Columns, path: StrPath) -> None:
    keys = sorted(set().union(*columns.values()))
    joined = {
        name: [SEPARATOR.join(dict.fromkeys(column.get(key, []))) for key in keys]
        for name, column in columns.items()
    }
    write_compact_parquet(pa.table({"key": keys, **joined}), path)
