"""The CSV sheet for reviewing the lexicon, with the corpus's most frequent entries first."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import batched

from siyaq.annotation.batch import Batch
from siyaq.annotation.sentiment.analyser import SentimentAnalyser
from siyaq.annotation.vocabulary import Vocabulary
from siyaq.io.csv_writer import write_csv
from siyaq.io.files import StrPath
from siyaq.lexicon.sentiment import (
    LANGUAGE_NAMES,
    SentimentEntry,
    SentimentLexicon,
    fold_word,
    get_polarity,
)
from siyaq.utils.garbage_collection import disable_gc
from siyaq.utils.parallel import map_in_processes

COLUMNS = ("word", "polarity", "weight", "language", "origin", "english", "frequency", "forms")
POSTS_PER_BATCH = 500
MAX_EXAMPLES = 5  # English sources, and matched forms, per entry

type Post = tuple[str | None, str | None]  # text, language


def write_review_sheet(
    path: StrPath, lexicon: SentimentLexicon, posts: Iterable[Post], process_count: int = 1
) -> None:
    """Write each entry with its match count and forms. An edited copy is a corrections file."""
    analyser, vocabulary = SentimentAnalyser(lexicon), Vocabulary()

    @disable_gc()
    def count_matches(posts: Sequence[Post]) -> Counter[tuple[SentimentEntry, str]]:
        batch = Batch([text or "" for text, _ in posts], vocabulary)
        tagged, _ = analyser.tag_words(batch, [language for _, language in posts])
        return Counter(
            (match.entry, batch.text[match.start : match.end]) for match in tagged.matches
        )

    form_counts_by_word: dict[str, Counter[str]] = defaultdict(Counter)
    batches = batched(posts, POSTS_PER_BATCH, strict=False)
    for counts in map_in_processes(count_matches, batches, process_count):
        for (entry, form), frequency in counts.items():
            form_counts_by_word[entry.word][form] += frequency
    rows = [
        row
        for language in LANGUAGE_NAMES
        for row in _iter_rows(lexicon, language, form_counts_by_word)
    ]
    write_csv(path, COLUMNS, sorted(rows, key=lambda row: -row[COLUMNS.index("frequency")]))


def _iter_rows(
    lexicon: SentimentLexicon, language: str, form_counts_by_word: dict[str, Counter[str]]
) -> Iterable[tuple]:
    english_sources: dict[str, set[str]] = defaultdict(set)
    spellings: dict[str, set[str]] = defaultdict(set)
    for entry in lexicon.iterate_entries(language):
        key = fold_word(entry.word, language)
        spellings[key].add(entry.word)
        english_sources[key].update(filter(None, [entry.english]))
    for key, entry in sorted(lexicon.resolve_entries(language).items()):
        form_counts = sum(
            (form_counts_by_word[word] for word in spellings[key] if word in form_counts_by_word),
            Counter(),
        )
        top_forms = sorted(form_counts, key=lambda form: (-form_counts[form], form))[:MAX_EXAMPLES]
        yield (
            entry.word,
            get_polarity(entry.weight),
            abs(entry.weight),
            language,
            entry.origin,
            ", ".join(sorted(english_sources[key])[:MAX_EXAMPLES]),
            form_counts.total(),
            ", ".join(top_forms),
        )
