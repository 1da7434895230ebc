"""NLTK's Punkt sentence tokenizer, trained on a user's text to learn its abbreviations."""

from collections.abc import Iterable

from nltk.tokenize.punkt import PunktParameters, PunktSentenceTokenizer, PunktTrainer

from siyaq.errors import SiyaqError
from siyaq.io.archive import read_archive, validate_json_shape, write_archive
from siyaq.io.files import StrPath
from siyaq.text.markup import render_text

VERSION = 1
MAX_TRAINING_CHARACTERS = 5_000_000


class PunktModel:
    """An unsupervised sentence boundary classifier.

    References:
        Kiss and Strunk (2006), Unsupervised multilingual sentence boundary detection.
    """

    def __init__(self, parameters: PunktParameters) -> None:
        self.parameters = parameters
        self._tokenizer = PunktSentenceTokenizer(parameters)

    def __call__(self, context: str) -> bool:
        """Return whether `context`, a full stop between 2 words, is a sentence boundary."""
        return bool(self._tokenizer.text_contains_sentbreak(context))

    @classmethod
    def train(cls, texts: Iterable[str]) -> PunktModel:
        """Train on the first `MAX_TRAINING_CHARACTERS` characters of the unlabelled `texts`."""
        training_texts, remaining_characters = [], MAX_TRAINING_CHARACTERS
        for text in map(render_text, texts):
            training_texts.append(text[:remaining_characters])
            remaining_characters -= len(text)
            if remaining_characters <= 0:
                break
        if not any("." in text for text in training_texts):
            raise SiyaqError("The training text for sentence splitting has no full stop")
        return cls(PunktTrainer("\n\n".join(training_texts)).get_params())

    def save(self, path: StrPath) -> None:
        """Write the parameters to an archive at `path`."""
        header = {
            "abbreviations": sorted(self.parameters.abbrev_types),
            "collocations": sorted(self.parameters.collocations),
            "starters": sorted(self.parameters.sent_starters),
            "cases": dict(sorted(self.parameters.ortho_context.items())),
        }
        write_archive(path, "sentences", VERSION, header, {}, compress=True)

    @classmethod
    def load(cls, path: StrPath) -> PunktModel:
        """Read an archive that `save` wrote."""
        header, _ = read_archive(path, "sentences", VERSION)
        parameters = PunktParameters()
        try:
            list_shapes = {"abbreviations": [str], "collocations": [[str]], "starters": [str]}
            validate_json_shape(header, {**list_shapes, "cases": {str: int}})
            parameters.abbrev_types.update(header["abbreviations"])
            parameters.collocations.update(map(tuple, header["collocations"]))
            parameters.sent_starters.update(header["starters"])
            parameters.ortho_context.update(header["cases"])
        except KeyError, TypeError, ValueError:
            raise SiyaqError(f"{path} is damaged, or is not a Siyaq sentences file") from None
        return cls(parameters)
