"""Selection of the languages to model, and of a language for texts known only by their script."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np

from siyaq.corpus import UNDETERMINED
from siyaq.text.characters import ARABIC, HAN, LATIN
from siyaq.text.terms import DEFAULT_LANGUAGE_BY_SCRIPT, LANGUAGES

# A language without its own module is modelled if it has at least this percentage of the posts.
MIN_LANGUAGE_PERCENT = 5
_LANGUAGES_BY_SCRIPT = {
    ARABIC: "ar fa ks ps sd ug ur",
    HAN: "ja zh",
    LATIN: "af az bs ca cs cy da de en eo es et eu fi fr ga gl ha hr hu id is it la lt lv ms mt nl "
    "nn no pl pt ro sk sl so sq sv sw tl tr uz vi yo zu",
}


@dataclass(frozen=True)
class LanguageResolver:
    """Maps labels, each a language code or only a script code, to languages.

    Attributes:
        modelled: The languages whose posts enter the corpus.
        language_by_script: The language of a text that is labelled with a script.
    """

    modelled: list[str] = field(default_factory=lambda: sorted(LANGUAGES))
    language_by_script: dict[str, str] = field(default_factory=DEFAULT_LANGUAGE_BY_SCRIPT.copy)

    @classmethod
    def from_label_counts(cls, label_counts: Mapping[str, int]) -> Self:
        """Create the resolver for a corpus with this number of posts for each label."""
        language_by_script = {}
        for script, languages in _LANGUAGES_BY_SCRIPT.items():
            # The first candidate wins a tie.
            candidates = [DEFAULT_LANGUAGE_BY_SCRIPT[script], *languages.split()]
            language_by_script[script] = max(candidates, key=lambda code: label_counts.get(code, 0))
        post_counts = cls(language_by_script=language_by_script).count_posts(label_counts)
        threshold = MIN_LANGUAGE_PERCENT * post_counts.total()
        frequent = {code for code, count in post_counts.items() if 100 * count >= threshold}
        return cls(sorted(frequent | set(LANGUAGES)), language_by_script)

    @classmethod
    def from_json(cls, settings: Mapping[str, Any]) -> Self:
        """Invert `to_json`. A missing key takes its default."""
        default = cls()
        return cls(
            settings.get("modelled", default.modelled),
            settings.get("by_script", default.language_by_script),
        )

    def to_json(self) -> dict[str, Any]:
        """Return the settings as they are stored in a corpus or model."""
        return {"modelled": self.modelled, "by_script": self.language_by_script}

    def count_posts(self, label_counts: Mapping[str, int]) -> Counter[str]:
        """Return the number of posts in each language, excluding posts without words."""
        post_counts: Counter[str] = Counter()
        for label, count in label_counts.items():
            post_counts[self.language_by_script.get(label, label)] += count
        del post_counts[UNDETERMINED]
        return post_counts

    def resolve_languages(self, labels: np.ndarray) -> np.ndarray:
        """Return the language code for each label."""
        codes = labels.tolist()
        return np.array(list(map(self.language_by_script.get, codes, codes, strict=True)), str)
