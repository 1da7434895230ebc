"""The words that are names. They get no weight, so that mentioning one is not an opinion."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import compress

import numpy as np
import rjieba
from sklearn.linear_model import LogisticRegression

from siyaq.annotation.batch import Batch
from siyaq.annotation.sentiment.word_properties import LexiconIndex, fold_forms
from siyaq.builders.sentiment.corpora import LabelledText, read_train_split
from siyaq.builders.sentiment.vocabulary import WordVectors
from siyaq.io.files import StrPath
from siyaq.lexicon.sentiment import EVERYDAY_ORIGIN, SentimentLexicon, read_word_table
from siyaq.text import arabic
from siyaq.text.words import find_word_spans

MIN_COUNT, MIN_NAME_SHARE = 3, 0.8  # of a word's occurrences
MIN_NAME_PROBABILITY = 0.6  # for a word with fewer occurrences
MIN_TAGGED_NAME_PROBABILITY = 0.1  # for a word that jieba tags as a name, often wrongly
_FIRST_PERSON = re.compile("I(m|['’].*)?")


def find_name_words(
    texts: list[LabelledText], paths: Mapping[str, StrPath], vocabulary: WordVectors
) -> list[str]:
    """Return the folded words that are mostly names, by the corpora or else by their embeddings."""
    occurrences = [
        *_iter_capitalized([text.text for text in texts if text.language == "en"]),
        *_iter_tagged(paths["aqmar"], " "),
        *_iter_tagged(paths["anercorp"], " "),
        *_iter_tagged(paths["gsd"], ""),
        *_iter_tagged(paths["weibo"], ""),
    ]
    words = fold_forms([form for form, _ in occurrences])
    name_counts = Counter(compress(words, (is_name for _, is_name in occurrences)))
    counts = Counter(words)
    is_counted = np.array([counts[word] >= MIN_COUNT for word in vocabulary.words])
    is_name = np.array(
        [name_counts[word] >= MIN_NAME_SHARE * counts[word] for word in vocabulary.words]
    )
    vectors = vocabulary.vectors.astype(np.float32)
    regression = LogisticRegression(max_iter=200).fit(vectors[is_counted], is_name[is_counted])
    probabilities = regression.predict_proba(vectors)[:, 1]
    is_name = np.where(is_counted, is_name, probabilities > MIN_NAME_PROBABILITY)
    for row in np.flatnonzero(probabilities > MIN_TAGGED_NAME_PROBABILITY):
        is_name[row] |= _is_chinese_name(vocabulary.words[row])
    subject_stems = set(map(arabic.stem_word, read_word_table("training/subjects")["ar"]["words"]))
    is_name |= [arabic.stem_word(word) in subject_stems for word in vocabulary.words]
    names = list(compress(vocabulary.words, is_name))
    # سعيد is a name, but also "happy".
    entries = LexiconIndex(SentimentLexicon.load()).compute_properties(names)["entry"]
    return [
        name
        for name, entry in zip(names, entries, strict=True)
        if not (entry and entry.weight and entry.origin == EVERYDAY_ORIGIN)
    ]


def _is_chinese_name(word: str) -> bool:
    """Return whether jieba tags `word` as a person, a place or an organization."""
    return all(tag.startswith(("nr", "ns", "nt")) for _, tag in rjieba.tag(word))


def _iter_capitalized(texts: list[str]) -> Iterator[tuple[str, bool]]:
    """Yield each form that follows a lower-case word, and whether it is capitalized."""
    batch = Batch(texts)
    forms = batch.vocabulary.decode_forms(batch.form_ids)
    for form, start in zip(forms, batch.word_starts.tolist(), strict=True):
        if batch.text[start - 1] == " " and batch.text[start - 2].islower():
            yield form, form[0].isupper() and not _FIRST_PERSON.fullmatch(form)


def _iter_tagged(path: StrPath, separator: str) -> Iterator[tuple[str, bool]]:
    """Yield each form of an entity corpus, and whether it is in a person's or a place's name."""
    for row in read_train_split(path):
        text = separator.join(row["tokens"])
        is_in_name = [
            tag.endswith(("PER", "LOC"))
            for token, tag in zip(row["tokens"], row["tags"], strict=True)
            for _ in token + separator
        ]
        for start, end in find_word_spans(text):
            yield text[start:end], is_in_name[end - 1]
