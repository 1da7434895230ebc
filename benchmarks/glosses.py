"""Measure how the top Arabic and Chinese words of an LDA model are glossed."""

import argparse
from collections.abc import Iterator

from benchmarks.harness import build_default_corpus, print_table
from siyaq import LDA
from siyaq.corpus import Corpus
from siyaq.evaluate.topics import topic_parts
from siyaq.lexicon.gloss_candidates import ROMANIZATION_SCORE, find_gloss_candidates
from siyaq.lexicon.glosses import gloss_words
from siyaq.lexicon.translations import TRANSLATED_LANGUAGES

TOPIC_COUNT = 20


def generate_top_words(corpus: Corpus) -> Iterator[list[int]]:
    model = LDA(TOPIC_COUNT, seed=1).fit(corpus)
    for part in topic_parts(model.word_topic, corpus):
        if part.language in TRANSLATED_LANGUAGES:
            yield [i for i in part.words.tolist() if not corpus.vocabulary.terms[i].isascii()]


def measure_corpus(name: str, show_glosses: bool) -> list[object]:
    corpus = build_default_corpus(name)
    vocabulary = corpus.vocabulary
    word_count = missing_count = romanized_count = changed_count = 0
    for word_ids in generate_top_words(corpus):
        glosses = gloss_words(vocabulary, word_ids)
        defaults = gloss_words(vocabulary, word_ids, [])
        for word_id, gloss, default in zip(word_ids, glosses, defaults, strict=True):
            form, term = vocabulary.forms[word_id], vocabulary.terms[word_id]
            best = find_gloss_candidates(form, term, vocabulary.languages[word_id])[0]
            word_count += 1
            missing_count += not gloss
            romanized_count += best[:2] == (gloss, ROMANIZATION_SCORE)
            changed_count += gloss != default
            if show_glosses:
                print(f"{form}\t{gloss}")
    counts = missing_count, romanized_count, changed_count
    return [name, word_count, *(f"{count / word_count:.1%}" for count in counts)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", nargs="*", default=["sanad"], help="names or file paths")
    parser.add_argument("--show-glosses", action="store_true")
    options = parser.parse_args()
    print_table(
        ["Corpus", "Top words", "No gloss", "Only romanised", "Changed by context"],
        [measure_corpus(name, options.show_glosses) for name in options.corpora],
    )


if __name__ == "__main__":
    main()
