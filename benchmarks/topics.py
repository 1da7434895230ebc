"""Measure the default model, with no number of topics given.

quality    subject F, joined, conflated and NMI on the labelled sets of posts
stability  the adjusted Rand index of 2 seeds, and of 2 random 90% samples of the posts
bertopic   raw file to each post's topic, against BERTopic's multilingual defaults
million    raw file to each post's topic, for 1 million synthetic posts

`bertopic` needs --python, the interpreter of an environment with `pip install bertopic`, whose
encoder is already downloaded.
"""

import argparse
import json
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from sklearn.metrics import adjusted_rand_score, normalized_mutual_info_score

import siyaq
from benchmarks.harness import get_data_directory, measure_command, print_table
from benchmarks.preprocessing import generate_short_posts
from siyaq.clustering.labels import relabel
from siyaq.evaluate.subjects import score_subjects
from siyaq.text import preprocess

CORPORA = [
    "posts/topics_mixed",
    "posts/topics_en_snippets",
    "posts/topics_en_stackoverflow",
    "posts/topics_zh_thucnews",
    "posts/topics_en_agnews",
    "posts/topics_ar_mawqif",
    "corpora/bbc_sanad",
    "corpora/reuters20",
    "corpora/sanad",
]
CORE_COUNT = 2
POST_TOPICS_PATH = "results/run/post_topics.parquet"
SUBJECT_HEADER = ["Topics", "No topic", "Subject F", "Joined", "Conflated"]
BERTOPIC_SCRIPT = """
import json, sys
import numpy, torch
from bertopic import BERTopic

torch.set_num_threads(int(sys.argv[1]))
texts = [json.loads(line)["text"] for line in open("posts.jsonl", encoding="utf-8")]
numpy.save("topics.npy", BERTopic(language="multilingual").fit_transform(texts)[0])
"""


def read_posts(name: str) -> pd.DataFrame:
    path = get_data_directory() / f"{name}.jsonl.gz"
    return pd.read_json(path, lines=True, dtype=False)


def fit_topics(posts: pd.DataFrame, seed: int = 1) -> tuple[np.ndarray, np.ndarray]:
    """Return each post's topic and theme, which are -1 if it has none."""
    corpus, rows = preprocess(posts.text.tolist(), posts.language.tolist())
    model = siyaq.Mixture(seed=seed, threads=CORE_COUNT).fit(corpus)
    topics = np.where(model.doc_topics.any(axis=1), model.doc_topics.argmax(axis=1), -1)
    topics = relabel(rows.document, topics)
    return topics, relabel(topics, model.themes)


def format_subject_scores(posts: pd.DataFrame, topics: np.ndarray) -> list[str]:
    scores = score_subjects(topics, posts.label.to_numpy(object), posts.language.to_numpy(str))
    values = [scores["subject_f"], scores["joined"], scores["conflated"]]
    if posts.language.nunique() == 1:
        values[1:] = np.nan, np.nan
    cells = ["" if np.isnan(value) else f"{value:.3f}" for value in values]
    return [str(topics.max() + 1), f"{np.mean(topics < 0):.0%}", *cells]


def benchmark_quality(_directory: Path, _python: Path | None) -> None:
    def format_row(name: str) -> list[str]:
        posts = read_posts(name)
        topics, themes = fit_topics(posts)
        nmis = [f"{normalized_mutual_info_score(posts.label, z):.3f}" for z in (topics, themes)]
        return [
            Path(name).name,
            *format_subject_scores(posts, topics),
            str(themes.max() + 1),
            *nmis,
        ]

    header = ["Corpus", *SUBJECT_HEADER, "Themes", "NMI of topics", "NMI of themes"]
    print_table(header, map(format_row, CORPORA))


def benchmark_stability(_directory: Path, _python: Path | None) -> None:
    posts = read_posts(CORPORA[0])
    by_seed = [fit_topics(posts, seed)[0] for seed in (1, 2)]
    samples = [posts.sample(frac=0.9, random_state=seed) for seed in (1, 2)]
    columns = [pd.Series(fit_topics(sample)[0], sample.index) for sample in samples]
    by_sample = pd.concat(columns, axis=1, join="inner").to_numpy().T
    rows = [("2 seeds", by_seed), ("2 samples of 90%", by_sample)]
    print_table(["Fits", "Adjusted Rand"], ((n, f"{adjusted_rand_score(*z):.3f}") for n, z in rows))


def measure_default_run(texts: list[str], directory: Path, target: str) -> tuple[float, float]:
    with (directory / "posts.jsonl").open("w", encoding="utf-8") as file:
        file.writelines(json.dumps({"text": text}, ensure_ascii=False) + "\n" for text in texts)
    command = [Path(sys.executable).with_name("siyaq"), "run", target, "--cores", CORE_COUNT]
    return measure_command([*command, "--source", "posts.jsonl", "--config", "name=run"], directory)


def benchmark_against_bertopic(directory: Path, python: Path | None) -> None:
    if python is None:
        sys.exit("The part `bertopic` needs --python")
    posts = read_posts(CORPORA[0])
    texts = posts.text.tolist()
    usage = measure_default_run(texts, directory, POST_TOPICS_PATH)
    topics = pd.read_parquet(directory / POST_TOPICS_PATH).topic.fillna(-1).to_numpy(int)
    library_script = (
        "import json, siyaq, siyaq.text\n"
        "texts = [json.loads(line)['text'] for line in open('posts.jsonl', encoding='utf-8')]\n"
        f"siyaq.Mixture(threads={CORE_COUNT}).fit(siyaq.text.preprocess(texts)[0]).doc_topics"
    )
    library_usage = measure_command([sys.executable, "-c", library_script], directory)
    peer_usage = measure_command([python.absolute(), "-c", BERTOPIC_SCRIPT, CORE_COUNT], directory)
    runs = [
        ("BERTopic", peer_usage, np.load(directory / "topics.npy")),
        ("`siyaq run`", usage, topics),
        ("Siyaq from Python", library_usage, topics),
    ]
    rows = (
        [
            name,
            *(f"{seconds:.1f}", f"{peer_usage[0] / seconds:.1f}", f"{megabytes:.0f}"),
            *format_subject_scores(posts, labels),
        ]
        for name, (seconds, megabytes), labels in runs
    )
    print_table(["Program", "Seconds", "Speedup", "Peak MB", *SUBJECT_HEADER], rows)


def benchmark_million_posts(directory: Path, _python: Path | None) -> None:
    texts = list(generate_short_posts(10**6))
    seconds, megabytes = measure_default_run(texts, directory, POST_TOPICS_PATH)
    topic_count = len(pd.read_csv(directory / "results/run/topic_summary.csv"))
    row = [f"{len(texts):,}", topic_count, f"{seconds:.0f}", f"{megabytes / 1e3:.2f}"]
    print_table(["Posts", "Topics", "Seconds", "Peak GB"], [row])


PARTS = {
    "quality": benchmark_quality,
    "stability": benchmark_stability,
    "bertopic": benchmark_against_bertopic,
    "million": benchmark_million_posts,
}


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=["quality", "stability"])
    parser.add_argument("--python", type=Path)
    options = parser.parse_args()
    for part in options.parts:
        with TemporaryDirectory() as directory:
            PARTS[part](Path(directory), options.python)


if __name__ == "__main__":
    main()
