"""Arabic entity recognition against OpenNLP: F1 on the test splits, and throughput on news.

    SIYAQ_DATA=DIRECTORY python -m benchmarks.names_opennlp [--work DIRECTORY]

Requires Java and Debian's libapache-opennlp-java. OpenNLP is trained on the train and dev splits of
both data sets. `--work` caches its model for the next run.
"""

import argparse
import subprocess
import tempfile
import time
from pathlib import Path

from benchmarks.harness import get_corpus_path, print_table, read_json_lines
from benchmarks.names import TYPES, extract_gold_entities, format_f1, predict_entities, read_split
from siyaq.annotation.names.storage import load_default_model
from siyaq.builders.names.corpora import tokenize_texts

JAR = "/usr/share/java/opennlp-tools.jar"
DATASETS = ("AQMAR", "ANERcorp")


def run_opennlp(*arguments: object) -> str:
    source = Path(__file__).with_name("OpenNlpNames.java")
    command = ["java", "-cp", JAR, str(source), *map(str, arguments)]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def write_sentences(path: Path, sentences: list[list[str]]) -> Path:
    path.write_text("".join(" ".join(tokens) + "\n" for tokens in sentences), encoding="utf-8")
    return path


def train_opennlp(model: Path) -> None:
    sentences = [
        sentence
        for name, split in (("ANERcorp", "train"), ("AQMAR", "train"), ("AQMAR", "dev"))
        for sentence in read_split(name, split)
    ]
    marked = [list(tokens) for tokens, _ in sentences]
    for sentence_index, first, last, entity_type in extract_gold_entities(sentences):
        marked[sentence_index][first] = f"<START:{entity_type}> {marked[sentence_index][first]}"
        marked[sentence_index][last] += " <END>"
    run_opennlp("train", model, write_sentences(model.with_name("train"), marked))


def time_siyaq(warm_up: list[list[str]], news: list[list[str]]) -> float:
    """Time inference after a warm-up, which loads the kernels but caches no word."""
    model = load_default_model("ar")
    model.find_entities(*model.encode_sentences(warm_up))
    started = time.perf_counter()
    model.find_entities(*model.encode_sentences(news))
    return time.perf_counter() - started


def compare_recognizers(work_directory: Path) -> None:
    if not (model := work_directory / "opennlp.bin").exists():
        train_opennlp(model)
    test_splits = {name: read_split(name, "test") for name in DATASETS}
    files = [
        write_sentences(work_directory / name, [sentence.tokens for sentence in test_splits[name]])
        for name in DATASETS
    ]
    news = tokenize_texts(
        (row["text"] for row in read_json_lines(get_corpus_path("sanad"))[::10]), "ar"
    )
    warm_up = news[::4]
    files += [
        write_sentences(work_directory / "warm-up", warm_up),
        write_sentences(work_directory / "news", news),
    ]
    seconds = {"OpenNLP": float(run_opennlp("find", model, *files).split()[-1])}
    seconds["Siyaq"] = time_siyaq(warm_up, news)

    rows = []
    for name, sentences in test_splits.items():
        lines = map(str.split, (work_directory / f"{name}.names").read_text().splitlines())
        opennlp_entities = {
            (int(sentence_index), int(first), int(last), entity_type)
            for sentence_index, first, last, entity_type in lines
        }
        gold = extract_gold_entities(sentences)
        for recognizer, predicted in (
            ("Siyaq", predict_entities(sentences, "ar")),
            ("OpenNLP", opennlp_entities),
        ):
            f1_by_type = [
                format_f1(predicted, gold, (entity_type,)) for entity_type in (*TYPES, "MISC")
            ]
            rows.append([name, recognizer, format_f1(predicted, gold, TYPES), *f1_by_type])
    print_table(["Test split", "Finder", "F1 over PER, LOC and ORG", *TYPES, "MISC"], rows)
    print()
    token_count = sum(map(len, news))
    rows = [
        [recognizer, f"{elapsed:.2f}", f"{token_count / elapsed:,.0f}"]
        for recognizer, elapsed in seconds.items()
    ]
    print_table([f"{token_count:,} tokens of news, one thread", "Seconds", "Tokens a second"], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--work", type=Path)
    with tempfile.TemporaryDirectory() as temporary_directory:
        work_directory = parser.parse_args().work or Path(temporary_directory)
        work_directory.mkdir(parents=True, exist_ok=True)
        compare_recognizers(work_directory)


if __name__ == "__main__":
    main()
