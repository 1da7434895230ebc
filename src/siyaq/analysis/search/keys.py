"""Keys: words with equal keys are inflections of one another, and match the same queries.

A key is a stem, but for some repairs to Arabic light stemming. A word of the model-written list has
its own key, because its stem may be another word: لبنان, Lebanon, and لبن, milk. And the
prepositions ب and ل are removed, unless the tables know the whole word in another sense.
"""

from collections.abc import Mapping, Sequence
from functools import cache

from siyaq.analysis.search.dictionary import load_table, read_listed_senses
from siyaq.analysis.search.words import is_arabic, is_latin, stem_english
from siyaq.text import arabic

LISTED = "="  # starts the key of a listed word
PARTICLE = "_"  # ends the key of a short stop word: لا is also the stem of ولاية
CLITICS = ("و", "ب", "ل", "وب", "ول", "ف")
MIN_BASE_LENGTH = 3
_ARTICLES = ("ال", "وال", "بال", "فال", "كال", "لل")
_ADJECTIVE_SUFFIXES = ("ي", "يه", "يين", "يون", "يات")
SHARED_PREFIX_LENGTH = 4  # of a name and its adjective: China, Chinese


def compute_keys(words: Sequence[str], counts: Mapping[str, int]) -> list[str]:
    """Return the key of each folded word. `counts` has the frequencies of the corpus's words."""
    arabic_words, latin_words = list(filter(is_arabic, words)), list(filter(is_latin, words))
    spellings = [*arabic_words, *(base for word in arabic_words for base in _list_bases(word))]
    stems = dict(zip(spellings, arabic.stems(spellings), strict=True))
    keys = {word: _compute_arabic_key(word, stems, counts) for word in arabic_words}
    keys.update(zip(latin_words, stem_english(latin_words), strict=True))
    return [keys.get(word, word) for word in words]


def get_listed_glosses(key: str) -> list[str]:
    """Return the model-written senses of an Arabic key, the most frequent first."""
    return read_listed_senses("ar")[key[1:]] if key.startswith(LISTED) else []


def _list_bases(word: str) -> list[str]:
    """Return what remains of `word` after each clitic that it may start with."""
    if not word.startswith(CLITICS) or word.startswith(_ARTICLES):  # the stemmer removes those
        return []
    clitics = filter(word.startswith, CLITICS)
    return [word[len(item) :] for item in clitics if len(word) - len(item) >= MIN_BASE_LENGTH]


def _compute_arabic_key(word: str, stems: dict[str, str], counts: Mapping[str, int]) -> str:
    if key := _find_listed_key(word, stems[word]):
        return key
    if len(stems[word]) < MIN_BASE_LENGTH and arabic.is_stop_word(word):
        return word + PARTICLE
    table = load_table("ar")
    for base in _list_bases(word):
        listed_key, base_stem = _find_listed_key(base, stems[base]), stems[base]
        # Without the article, a name's adjective is too weak a sign: بيونسيه is not ب + يونس + يه.
        if listed_key and not (
            base in _index_listed_words()[0] or base in counts or base.startswith("ال")
        ):
            continue
        if concepts := table.get_scores(stems[word]):
            best = max(concepts, key=concepts.__getitem__)
            glosses = get_listed_glosses(listed_key)
            is_inflection = best in table.get_scores(base_stem) or any(
                gloss.lower().startswith(best) for gloss in glosses
            )
        else:
            is_known = base_stem in table.glosses and (base == base_stem or base.startswith("ال"))
            is_frequent = counts.get(base, 0) > counts.get(word, 0) / 2
            is_inflection = bool(listed_key) or is_known or is_frequent
        if is_inflection:
            return listed_key or base_stem
    return stems[word]


def _find_listed_key(word: str, stem: str) -> str:
    """Return the key of a listed word, with or without the article, or of a name's adjective."""
    keys, adjective_keys = _index_listed_words()
    if word in keys:
        return keys[word]
    if key := adjective_keys.get(word, ""):
        prefix = get_listed_glosses(key)[0][:SHARED_PREFIX_LENGTH].lower()
        concepts = load_table("ar").get_scores(stem)
        if concepts and not any(concept.startswith(prefix) for concept in concepts):
            return ""
    return key


@cache
def _index_listed_words() -> tuple[dict[str, str], dict[str, str]]:
    """Return the key of each spelling of a listed word, and of the adjectives of names."""
    senses = read_listed_senses("ar")
    keys: dict[str, str] = {}
    adjective_keys: dict[str, str] = {}
    # A listed word with the article takes precedence over the same word without it.
    for word in sorted(senses, key=lambda word: word.startswith("ال")):
        bare = word.removeprefix("ال")
        key = LISTED + (bare if senses.get(bare) == senses[word] else word)
        keys.update((article + bare, key) for article in _ARTICLES)
        if senses[word][0].istitle() and len(bare) >= MIN_BASE_LENGTH:
            stem = bare[:-1] if bare.endswith(("ا", "ه")) else bare
            adjective_keys.update(
                (article + stem.removesuffix("ي") + suffix, key)
                for article in ("", *_ARTICLES)
                for suffix in _ADJECTIVE_SUFFIXES
            )
    keys.update((word, LISTED + word) for word in senses if not word.startswith("ال"))
    return keys, adjective_keys
