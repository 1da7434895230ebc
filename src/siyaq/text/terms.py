"""Conversion of written forms to terms, the normalised stems that models count."""

from collections.abc import Sequence
from functools import cache, lru_cache
from itertools import chain
from types import ModuleType

from siyaq.text import arabic, arabizi, chinese, english
from siyaq.text.builtin_stop_lists import read_builtin_stop_lists
from siyaq.text.characters import ARABIC, HAN, LATIN, detect_script
from siyaq.text.elongation import reduce_elongation, reduce_elongations
from siyaq.text.words import to_written_form

# Each module provides `stems` and `is_stop_word` for the words in its script.
LANGUAGES: dict[str, tuple[str, ModuleType]] = {
    "en": (LATIN, english),
    "ar": (ARABIC, arabic),
    "zh": (HAN, chinese),
}
DEFAULT_LANGUAGE_BY_SCRIPT = {script: code for code, (script, _) in LANGUAGES.items()}
_MODULE_BY_SCRIPT: dict[str | None, ModuleType] = dict(LANGUAGES.values())


@lru_cache(maxsize=1 << 16)
def compute_term(word: str, language: str = "en") -> str:
    """Return the term that `word` has in texts of `language`.

    The term of a phrase is its words' terms, separated by spaces.
    """
    forms = [form for part in word.split() if (form := to_written_form(part))]
    return " ".join(compute_terms(forms, language))


def compute_terms(forms: Sequence[str], language: str) -> list[str]:
    """Return the term of each written form, using the stemmer of the form's script."""
    if language not in LANGUAGES:
        return list(map(_fold_case, forms))
    forms = reduce_elongations(forms)
    scripts = list(map(detect_script, forms))
    terms = {}
    for script in set(scripts):
        script_forms = [
            form for form, form_script in zip(forms, scripts, strict=True) if form_script == script
        ]
        module = _MODULE_BY_SCRIPT.get(script)
        terms[script] = iter(
            module.stems(script_forms) if module else map(_fold_case, script_forms)
        )
    return list(map(next, map(terms.__getitem__, scripts)))


@lru_cache(maxsize=1 << 16)
def is_stop_word(word: str, language: str = "en") -> bool:
    """Return whether the unnormalised `word` is a built-in stop word in texts of `language`."""
    return is_stop_form(to_written_form(word), language)


def is_stop_form(form: str, language: str) -> bool:
    """Return `is_stop_word` for the output of `to_written_form`."""
    script = detect_script(form)
    if len(form) == 1 and script in (LATIN, ARABIC):
        return True
    if language not in LANGUAGES:
        return _fold_case(form) in _load_other_stop_words(language)
    if language == "ar" and script == LATIN and arabizi.is_stop_word(form):
        return True
    module = _MODULE_BY_SCRIPT.get(script)
    return module is not None and module.is_stop_word(reduce_elongation(form))


def _fold_case(form: str) -> str:
    # Persian and Urdu are typed with either kaf and either yeh.
    return arabic.to_persian_letters(form.lower())


@cache
def _load_other_stop_words(language: str) -> frozenset[str]:
    import stopwordsiso

    if language == "ur":  # stopwordsiso's list has the wrong letters, from a legacy font
        words = set(chain.from_iterable(read_builtin_stop_lists("urdu").values()))
    else:
        words = stopwordsiso.stopwords(language)
    return frozenset(_fold_case(to_written_form(word)) for word in words)
