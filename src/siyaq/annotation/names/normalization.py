"""The `name` of a mention: without clitics, vowel marks, honorifics and hashtag syntax."""

import re
from collections.abc import Container
from itertools import pairwise

from siyaq.annotation.names.clitics import split_clitic
from siyaq.annotation.names.features import normalize_arabic_token
from siyaq.text import arabic, hashtags

# After a lone surname, as in 王先生, it stays in the name.
_HONORIFIC = re.compile(r"(?<=\w\w) ?(?:先生|女士)$")


def normalize_mention(mention: str, is_hashtag: bool) -> str:
    """Return the words of `mention` with single spaces: #DonaldTrump gives Donald Trump."""
    words = mention.replace("_", " ").replace("#", " ").split()
    if is_hashtag:
        words = [
            word[start:end]
            for word in words
            for start, end in pairwise([0, *hashtags.find_word_ends(word)])
        ]
    return _HONORIFIC.sub("", " ".join(words))


def normalize_arabic_name(name: str, first_word: str, base_words: Container[str]) -> str:
    """Remove vowel marks and a proclitic: وبغداد gives بغداد, and للأمم gives الأمم."""
    name, word = (
        " ".join(arabic.normalize_spelling(name).split()),
        normalize_arabic_token(first_word),
    )
    clitic, base = split_clitic(word, base_words)
    if clitic[-1:] in "فك" and not base.startswith("ال"):
        return name  # these are more often the first letter of a foreign name
    return base[: len(base) - len(word) + len(clitic)] + name[len(clitic) :]
