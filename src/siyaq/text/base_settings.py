"""The preprocessing of a corpus that updates a model, which follows that model's."""

from dataclasses import dataclass
from typing import Any, Protocol, Self

from siyaq.corpus import Vocabulary
from siyaq.errors import SiyaqError
from siyaq.text.languages import LanguageResolver
from siyaq.text.phrase_matcher import Phrase
from siyaq.text.stopwords import StopWords


class Preprocessed(Protocol):
    """A fitted model, or the content of its file."""

    @property
    def vocabulary(self) -> Vocabulary: ...

    @property
    def preprocessing(self) -> dict[str, Any] | None: ...


@dataclass(frozen=True)
class BaseSettings:
    """A base model's vocabulary and `preprocessing`."""

    vocabulary: Vocabulary
    settings: dict[str, Any]

    @classmethod
    def from_model(cls, model: Preprocessed, tokenized: bool) -> Self:
        """Raises `SiyaqError` if `model` cannot be updated, given the setting `tokenized`."""
        if (settings := getattr(model, "preprocessing", None)) is None:
            raise SiyaqError(
                "The base model cannot be updated, as it was not fitted on texts: "
                "it is unfitted, or its corpus is from `Corpus.from_tokens`"
            )
        if settings["tokenized"] != tokenized:
            raise SiyaqError(
                f"The base model was fitted with `tokenized: {str(not tokenized).lower()}`: "
                "the new posts need the same setting"
            )
        return cls(model.vocabulary, settings)

    @property
    def phrases(self) -> set[tuple[str, Phrase]]:
        return {(code, tuple(terms)) for code, *terms in self.settings["phrases"]}

    @property
    def ubiquitous_terms(self) -> dict[str, list[str]]:
        """The terms that were too frequent, by language. A version 1 file has no language."""
        return self.settings.get("ubiquitous", {})

    def extend_resolver(self, resolver: LanguageResolver) -> LanguageResolver:
        """Return the base's resolver, which also models the languages of `resolver`."""
        base = LanguageResolver.from_json(self.settings["languages"])
        return LanguageResolver(
            sorted({*base.modelled, *resolver.modelled}), base.language_by_script
        )

    def extend_stop_words(self, stopwords: StopWords) -> StopWords:
        """Return the base's stop words, with the listed words of `stopwords`."""
        base = self.settings["stopwords"]
        extended = StopWords.from_json(base | {"words": [*base["words"], *stopwords.words]})
        extended.exempt_vocabulary(self.vocabulary)
        return extended
