"""Entity recognition: F1 on the test splits, and throughput against spaCy's small pipelines.

    SIYAQ_DATA=DIRECTORY python -m benchmarks.names [--spacy PYTHON] [--characters COUNT]

`--spacy` is a Python interpreter that has spaCy, en_core_web_sm and zh_core_web_sm. spaCy has no
Arabic pipeline. Both recognizers get raw text on 1 thread, after a warm-up on other text.
"""

import argparse
import json
import os
import subprocess
import time
from bisect import bisect_right
from collections.abc import Iterator
from itertools import accumulate, batched

from benchmarks.harness import get_data_directory, print_table, read_json_lines
from siyaq.annotation.annotator import Annotator
from siyaq.annotation.batch import Batch, BatchSentences
from siyaq.annotation.names.examples import join_tokens
from siyaq.annotation.names.labelled import LabelledSentence, read_labelled_sentences
from siyaq.annotation.names.recognizer import EntityRecognizer
from siyaq.annotation.vocabulary import Vocabulary

TEST_SETS = {
    "WNUT-17": ("en", "posts/ner_en_wnut17"),
    "EWT": ("en", "posts/ner_en_ewt"),
    "GSD": ("zh", "posts/ner_zh_gsd"),
    "Weibo": ("zh", "posts/ner_zh_weibo"),
    "AQMAR": ("ar", "arabic/aqmar"),
    "ANERcorp": ("ar", "arabic/anercorp"),
}
SPEED_CORPORA = {
    "English news": ("en", "corpora/bbc"),
    "English tweets": ("en", "posts/sentiment_en_semeval"),
    "Chinese posts": ("zh", "posts/sentiment_zh_smp2020"),
    "Arabic news": ("ar", "corpora/sanad"),
}
TYPES = ("PER", "LOC", "ORG")
WARM_UP_TEXT_COUNT, BATCH_COUNT = 5, 4
# The pipeline's other components are disabled: its recognizer does not read their output.
SPACY_SCRIPT = """
import json, sys, time, spacy
warm_up, texts = json.load(sys.stdin)
pipeline = spacy.load(sys.argv[1] + "_core_web_sm", enable=["ner"])
list(pipeline.pipe(warm_up))
started = time.process_time()
entities = [document.ents for document in pipeline.pipe(texts)]
print(time.process_time() - started)
"""

type EntitySpan = tuple[int, int, int, str]  # sentence, first token, last token, type


def read_split(name: str, split: str) -> list[LabelledSentence]:
    return read_labelled_sentences(get_data_directory() / f"{TEST_SETS[name][1]}.jsonl.gz", split)


def extract_gold_entities(sentences: list[LabelledSentence]) -> set[EntitySpan]:
    entities: list[EntitySpan] = []
    for sentence_index, (_, tags) in enumerate(sentences):
        for index, tag in enumerate(tags):
            if index and tag[0] == "I" and tags[index - 1][2:] == tag[2:]:
                entities[-1] = (sentence_index, entities[-1][1], index, tag[2:])
            elif tag != "O":
                entities.append((sentence_index, index, index, tag[2:]))
    return set(entities)


def predict_entities(sentences: list[LabelledSentence], language: str) -> set[EntitySpan]:
    """Annotate each sentence as untokenized text, and extend each entity to whole tokens."""
    texts, token_ends = zip(
        *(join_tokens(tokens, language) for tokens, _ in sentences), strict=True
    )
    annotations = Annotator().annotate_batch(texts, [language] * len(texts))
    return {
        (index, bisect_right(ends, entity.start), bisect_right(ends, entity.end - 1), entity.type)
        for index, (ends, annotation) in enumerate(zip(token_ends, annotations, strict=True))
        for entity in annotation.entities
    }


def format_f1(predicted: set[EntitySpan], gold: set[EntitySpan], types: tuple[str, ...]) -> str:
    predicted, gold = (
        {entity for entity in entities if entity[3] in types} for entities in (predicted, gold)
    )
    return f"{200 * len(predicted & gold) / (len(predicted) + len(gold)):.1f}"


def measure_accuracy() -> Iterator[list[str]]:
    for name, (language, _) in TEST_SETS.items():
        sentences = read_split(name, "test")
        predicted, gold = predict_entities(sentences, language), extract_gold_entities(sentences)
        yield [name, *(format_f1(predicted, gold, types) for types in (TYPES, *zip(TYPES)))]


def time_siyaq(warm_up: list[str], texts: list[str]) -> float:
    """Return the processor seconds of tokenization, sentence splitting and recognition."""
    recognizer, vocabulary = EntityRecognizer(), Vocabulary()
    timestamps = []
    for batch_texts in (warm_up, *batched(texts, len(texts) // BATCH_COUNT + 1, strict=False)):
        batch = Batch(batch_texts, vocabulary)
        recognizer.find_entities(batch, BatchSentences(batch), [True] * len(batch_texts))
        timestamps.append(time.process_time())
    return timestamps[-1] - timestamps[0]


def time_spacy(python: str, language: str, warm_up: list[str], texts: list[str]) -> float:
    environment = os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    command, payload = [python, "-c", SPACY_SCRIPT, language], json.dumps([warm_up, texts])
    return float(subprocess.check_output(command, input=payload, text=True, env=environment))


def measure_speed(spacy_python: str | None, character_count: int) -> Iterator[list[str]]:
    for name, (language, path) in SPEED_CORPORA.items():
        texts = [row["text"] for row in read_json_lines(get_data_directory() / f"{path}.jsonl.gz")]
        text_count = bisect_right(list(accumulate(map(len, texts))), character_count)
        warm_up, texts = texts[-WARM_UP_TEXT_COUNT:], texts[:-WARM_UP_TEXT_COUNT][:text_count]
        seconds = time_siyaq([*warm_up, "A name in each script: مصر 北京"], texts)
        row = [name, f"{sum(map(len, texts)):,}", f"{seconds:.2f}"]
        if spacy_python and language != "ar":
            spacy_seconds = time_spacy(spacy_python, language, warm_up, texts)
            yield [*row, f"{spacy_seconds:.2f}", f"{spacy_seconds / seconds:.1f}"]
        else:
            yield [*row, "", ""]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--spacy")
    parser.add_argument("--characters", type=int, default=500_000)
    arguments = parser.parse_args()
    print_table(["Test split", "F1 over PER, LOC and ORG", *TYPES], measure_accuracy())
    print()
    print_table(
        ["Corpus", "Characters", "Siyaq, s", "spaCy, s", "Ratio"],
        measure_speed(arguments.spacy, arguments.characters),
    )


if __name__ == "__main__":
    main()
