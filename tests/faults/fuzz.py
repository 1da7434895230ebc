"""Fuzz Siyaq's parsers. Each must return or raise `SiyaqError` within `MAX_CPU_SECONDS`.

    python tests/faults/fuzz.py SECONDS [SEED]

pytest does not run this file. Add each failure to test_odd_files.py as a regression test.
"""

import errno
import logging
import random
import sys
import tempfile
import time
import traceback
from pathlib import Path

import siyaq
from siyaq.annotation.names.labelled import read_labelled_sentences
from siyaq.annotation.sentiment.training import read_examples
from siyaq.io.config_file import read_config
from siyaq.lexicon.dictionaries import read_dictionary
from siyaq.lexicon.sentiment import SentimentLexicon
from siyaq.lexicon.sentiment_lists import read_corrections, read_word_list
from siyaq.models.constraints_file import read_constraints
from siyaq.pipeline.config import resolve_config
from siyaq.sources.documents import read_batches
from siyaq.text.phrase_matcher import parse_phrases
from siyaq.text.user_lists import read_entries

MAX_CPU_SECONDS = 2.0  # for an input of a few hundred bytes
FRAGMENTS = [
    *"\"'\t\n\r,;|:#-+/\\{}[]<>&*!?.=@ \x00\x1c\x85\u2028\ufeff\u200fـّ«»“「」。٣²Ⅷßİﷺ𠮷😀",
    *["null", "nan", "1e999", "9" * 30, "9" * 5000, "0", "-1", "text", "word", "sep=", "\\ud83d"],
    *["<START:x>", "<END>", "B-", "must", "GMT+99", "24:00", "年", "قال ", " said ", "表示"],
    *["&a ", "*a", "<<: ", "? ", "!!set ", "!!binary ", "!!timestamp ", "~", "true", "[]", "{}"],
]
FIXTURE_DIRECTORY = Path(__file__).with_name("stored_v1")
LEXICON = SentimentLexicon.load()
MODEL = siyaq.load(FIXTURE_DIRECTORY / "cox")


def parse_posts(path):
    for batch in read_batches({"path": str(path)}):
        batch.validate(full=True)
        batch.to_pylist()


def parse_stop_words(path):
    parse_phrases(read_entries(path), ["en", "ar", "zh"])


def annotate_and_infer(path):
    content = path.read_text("utf-8", "surrogateescape")
    annotation = siyaq.annotate(content)
    for span in (
        *annotation.sentences,
        *annotation.tokens,
        *annotation.entities,
        *annotation.quotes,
    ):
        assert span.text == content[span.start : span.end]
    MODEL.infer([content])


def make_date_target(date):
    return "a.tsv", f"text\tdate\na\t{date}\n", parse_posts


TARGETS = [
    (
        "a.csv",
        'Title\nid,text,date,language\n1,"a, ""b""\nc",2024-03-05,en\n2,نفط,,ar\n',
        parse_posts,
    ),
    ("a.txt", "d1\toil\tPrices rose\nd2\tgas\t中国\n", parse_posts),
    (
        "a.jsonl",
        '{"id": 1, "text": "a", "date": 1709600000}\n{"id": "b", "text": null}\n',
        parse_posts,
    ),
    *map(
        make_date_target,
        ["2024-03-05T10:00:00+03:00", "25/03/2024 9:05 PM", "45356.5", "1709600000123"],
    ),
    *map(
        make_date_target,
        ["Tue, 5 Mar 2024 10:00:07 GMT+3", "٥ آذار ٢٠٢٤ 10:30 م", "2024年3月5日 下午3:05"],
    ),
    ("a.txt", "word\noil\ncrude oil, النفط\n# note\n石油\n", parse_stop_words),
    ("a.csv", "en,ar,zh\noil|crude,نفط,石油\nbank,مصرف,\n", read_dictionary),
    ("a.txt", "must oil crude\ncannot: نفط كرة\n", read_constraints),
    ("a.txt", "word tag\nزار O\nأحمد B-PER\n\nمصر B-LOC\n", read_labelled_sentences),
    ("a.txt", "زار <START:person> أحمد <END> مصر\n", read_labelled_sentences),
    ("a.jsonl", '{"tokens": ["زار", "أحمد"], "tags": ["O", "B-PER"]}\n', read_labelled_sentences),
    ("a.csv", "text,label\ngood,positive\nسيء,-1\n", lambda p: read_examples({"path": str(p)})),
    ("a.txt", "; note\ngood\nwell_made\n", read_word_list),
    ("a.csv", "word,polarity,weight\nجيد,pos,1.5\n", lambda p: read_corrections(p, LEXICON)),
    (
        "a.yaml",
        "name: a\nsource:\n  path: a.csv\n  encoding: gbk\ntopics: [5]\nlda: {beta: 1}\n"
        "timezone: UTC\nstopwords: {files: [.]}\n",
        lambda path: resolve_config(read_config(path)),
    ),
    (
        "a.yaml",
        "source: mysql://me@host/db\nseeds: 1\n",
        lambda path: resolve_config(read_config(path)),
    ),
    (
        "a",
        'قال أحمد: «لم يكن جيدا». "Not bad," said Dr. Lee. 王文斌表示，“很好”。 #a_b',
        annotate_and_infer,
    ),
    *(("a", (FIXTURE_DIRECTORY / name).read_bytes(), siyaq.load) for name in ("lda", "cox")),
]


def mutate_sample(sample, rng):
    for _ in range(rng.choice([1, 1, 2, 3, 6])):
        start = rng.randrange(len(sample) + 1)
        end = start + rng.choice([0, 0, 1, 1, 3, 12])
        if isinstance(sample, bytes):
            replacement = rng.randbytes(end - start)
        else:
            replacement = rng.choice([*rng.sample(FRAGMENTS, 4), "", sample[start:end] * 2])
        sample = sample[:start] + replacement + sample[end:]
    return sample


def get_unexpected_error(parse, path, content):
    """Return the exception that parsing `content` raises, unless it is a handled input error."""
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    try:
        parse(path)
    except Exception as error:
        # The command line reports ENAMETOOLONG in one line.
        is_name_too_long = getattr(error, "errno", None) == errno.ENAMETOOLONG
        return None if isinstance(error, siyaq.SiyaqError) or is_name_too_long else error
    return None


def run_fuzzer(directory, total_seconds, rng):
    """Return the number of inputs tried, and the first failure at each source line."""
    failures, seconds_by_target, input_count = {}, [0.0] * len(TARGETS), 0
    for name, sample, parse in TARGETS:  # warm up: exclude loading and compilation from timings
        get_unexpected_error(parse, directory / name, sample)
    while sum(seconds_by_target) < total_seconds:
        target_index = seconds_by_target.index(min(seconds_by_target))
        name, sample, parse = TARGETS[target_index]
        content, start_time = mutate_sample(sample, rng), time.process_time()
        if error := get_unexpected_error(parse, directory / name, content):
            frames = traceback.extract_tb(error.__traceback__)
            last_frame = ([frame for frame in frames if "/siyaq/" in frame.filename] or frames)[-1]
            location = (
                f"{Path(last_frame.filename).name}:{last_frame.lineno} {type(error).__name__}"
            )
            failures.setdefault(location, (content, error))
        if (elapsed := time.process_time() - start_time) > MAX_CPU_SECONDS:
            failures.setdefault(f"{name} is slow", (content, elapsed))
        seconds_by_target[target_index] += elapsed
        input_count += 1
    return input_count, failures


if __name__ == "__main__":
    logging.disable()
    with tempfile.TemporaryDirectory() as temporary_directory:
        input_count, failures = run_fuzzer(
            Path(temporary_directory), float(sys.argv[1]), random.Random("".join(sys.argv[2:]))
        )
    for location, (content, cause) in failures.items():
        print(f"{location}: {str(cause)[:150]}\n    {content!r:.400}")
    print(f"{input_count:,} inputs, {len(failures)} failures")
    sys.exit(bool(failures))
