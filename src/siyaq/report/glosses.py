"""English glosses of words and names, and transliterations of any text in another script."""

import re
from collections.abc import Sequence

import numpy as np
from anyascii import anyascii

from siyaq.corpus import Vocabulary
from siyaq.lexicon.glosses import gloss_words
from siyaq.lexicon.romanization import romanize_arabic, romanize_chinese
from siyaq.text.characters import ARABIC, HAN, LATIN, detect_script
from siyaq.text.terms import DEFAULT_LANGUAGE_BY_SCRIPT, compute_term
from siyaq.text.words import split_chunk

MAX_GLOSSED_NAMES = 400  # a gloss takes about 1 ms, so rarer names are only transliterated
MAX_UNSEGMENTED_LENGTH = 4  # of a Chinese name; a longer one has several words
NAME_PARTICLES = {"son of": "Bin", "daughter of": "Bint", "family of": "Al"}  # by their glosses
_PARTICLE_GLOSS = re.compile("|".join(NAME_PARTICLES))
_ROMANIZERS = {ARABIC: romanize_arabic, HAN: romanize_chinese}


def transliterate_text(text: str) -> str:
    """Return `text` in Latin letters, or "" if it already is."""
    script = detect_script(text)
    if script is None or script == LATIN:
        return ""
    return " ".join(map(_ROMANIZERS.get(script, anyascii), _split_words(text)))


def gloss_forms(forms: Sequence[str]) -> list[str]:
    """Return the English gloss or else the transliteration of each word or phrase."""
    languages = [DEFAULT_LANGUAGE_BY_SCRIPT.get(detect_script(form) or "", "en") for form in forms]
    terms = [
        compute_term(" ".join(_split_words(form)), language)
        for form, language in zip(forms, languages, strict=True)
    ]
    glosses = gloss_words(Vocabulary(terms, languages, list(forms)), range(len(forms)), [])
    return [gloss or transliterate_text(form) for form, gloss in zip(forms, glosses, strict=True)]


def gloss_names(names: list[str], types: Sequence[str | None], counts: np.ndarray) -> list[str]:
    """Return the English form of each name, or "" for a name in Latin letters."""
    glosses = list(map(transliterate_text, names))
    indices = [index for index in np.argsort(-counts, kind="stable").tolist() if glosses[index]]
    indices = indices[:MAX_GLOSSED_NAMES]
    for index, gloss in zip(indices, gloss_forms([names[i] for i in indices]), strict=True):
        # A person called صالح is Salih, not "valid".
        person_gloss = _PARTICLE_GLOSS.sub(lambda match: NAME_PARTICLES[match[0]], gloss)
        if types[index] != "PER":
            glosses[index] = gloss
        elif not any(map(str.islower, person_gloss.split())):
            glosses[index] = person_gloss
    return glosses


def _split_words(text: str) -> list[str]:
    if len(text) <= MAX_UNSEGMENTED_LENGTH or detect_script(text) != HAN:
        return text.split()
    return [word for chunk in text.split() for word in split_chunk(chunk) if word.isalnum()]
