"""LDA with a Dirichlet-tree prior, which correlates linked words within each topic."""

from collections.abc import Sequence
from functools import cached_property
from itertools import chain
from typing import Any, Self

import numpy as np

from siyaq.corpus import Corpus
from siyaq.errors import SiyaqError
from siyaq.io.files import StrPath
from siyaq.kernels.tree.counts import TreePrior
from siyaq.models.base import validate_choice
from siyaq.models.constraints_file import read_constraints
from siyaq.models.limits import check_model_size
from siyaq.models.linked import LinkedModel
from siyaq.samplers.seeding import resolve_seed_words
from siyaq.samplers.tree.balance import find_main_languages, select_balanced_entries
from siyaq.samplers.tree.base import TreeSampler
from siyaq.samplers.tree.constraints import Constraints
from siyaq.samplers.tree.prior import build_tree_prior, compute_word_probabilities, deserialize_tree
from siyaq.samplers.tree.sequential import FastEstimateSampler, FastSampler, NaiveSampler
from siyaq.samplers.tree.structure import build_tree
from siyaq.samplers.tree.vectorized import VectorSampler
from siyaq.utils.logging import logger
from siyaq.utils.validation import validate_prior

SAMPLERS: dict[str, type[TreeSampler]] = {
    "vector": VectorSampler,
    "naive": NaiveSampler,
    "fast": FastSampler,
    "fast-est": FastEstimateSampler,
}
WORD_SELECTIONS = ("auto", "balanced", "linked", "all")


class Tree(LinkedModel):
    """LDA with a Dirichlet-tree prior over dictionary entries, must-links and cannot-links.

    Args:
        topics: The number of topics, K.
        sampler: `vector`, the default and the fastest; or `naive`, `fast` or `fast-est`, the
            single-threaded samplers of Hu, Boyd-Graber and Resnik.
        words: The words to model: `all`, the `linked` ones, or those in `balanced` entries, which
            the languages use about equally. The others separate the topics by language. `auto` is
            `balanced` in a corpus of several languages, and `all` otherwise.
        link_strength: The total prior of the words in an entry or a must-link.
        hierarchy: Whether entries are nested under their WordNet hypernyms, not under the root.
        hierarchy_strength: The minimum total prior of a hypernym's children.
        must_link: Lists of words that belong in the same topics.
        cannot_link: Lists of words that belong in different topics.
        constraints: A CSV, TSV or Excel file with further must-links and cannot-links.
        **settings: `links`, the dictionary entries, which default to `find_links(corpus)`; and the
            other arguments of `GibbsTopicModel`.

    References:
        Hu, Boyd-Graber and Resnik. Topic Modeling in WISDOM.
        Hu, Boyd-Graber and Satinoff (2011). Interactive Topic Modeling.
    """

    name = "tree"
    default_iterations = 500

    def __init__(
        self,
        topics: int = 20,
        *,
        sampler: str | None = None,
        words: str = "auto",
        link_strength: float = 1e6,
        hierarchy: bool = False,
        hierarchy_strength: float = 1.0,
        must_link: Sequence[Sequence[str]] = (),
        cannot_link: Sequence[Sequence[str]] = (),
        constraints: StrPath | None = None,
        **settings: Any,
    ) -> None:
        super().__init__(topics, **settings)
        self.words = validate_choice("words", words, WORD_SELECTIONS)
        self.link_strength = validate_prior("link_strength", link_strength)
        self.hierarchy = bool(hierarchy)
        sampler = "vector" if sampler is None else sampler
        self.sampler = validate_choice("sampler", sampler, list(SAMPLERS))
        self.hierarchy_strength = validate_prior("hierarchy_strength", hierarchy_strength)
        file_must, file_cannot = read_constraints(constraints) if constraints else ([], [])
        self.must_link = _validate_word_lists("must_link", [*must_link, *file_must])
        self.cannot_link = _validate_word_lists("cannot_link", [*cannot_link, *file_cannot])

    @property
    def settings(self) -> dict[str, Any]:
        return {
            **super().settings,
            "sampler": self.sampler,
            "words": self.words,
            "link_strength": self.link_strength,
            "hierarchy": self.hierarchy,
            "hierarchy_strength": self.hierarchy_strength,
            "must_link": self.must_link,
            "cannot_link": self.cannot_link,
        }

    def fit(self, corpus: Corpus, iterations: int | None = None, **options: Any) -> Self:
        """Fit as `GibbsTopicModel.fit` does. Words outside the tree have a count of 0."""
        super().fit(corpus, iterations, **options)
        self.word_topic[~self.get_modelled_word_mask()] = 0
        return self

    def get_modelled_word_mask(self) -> np.ndarray:
        return np.diff(self._tree.path_offsets) > 0

    @cached_property
    def emissions(self) -> np.ndarray:
        """p(word | topic, the word's language), as float32 of shape (words, topics)."""
        self._check_fitted()
        emissions, languages = self._word_probabilities.copy(), np.array(self.vocabulary.languages)
        for language in np.unique(languages[self.get_modelled_word_mask()]):
            emissions[languages == language] /= emissions[languages == language].sum(axis=0)
        return emissions

    @cached_property
    def _tree(self) -> TreePrior:
        return deserialize_tree(self.parameters)

    @cached_property
    def _word_probabilities(self) -> np.ndarray:
        return compute_word_probabilities(self._tree, self.parameters["counts"])

    def _create_sampler(self, corpus: Corpus, document_order: np.ndarray) -> TreeSampler:
        corpus = corpus.take(document_order)
        seeds = resolve_seed_words(corpus, self.seed_words)
        tree = self._build_prior(corpus, seeds.words.tolist())
        sampler_class, node_count = SAMPLERS[self.sampler], len(tree.parents)
        check_model_size(
            corpus.words.size, len(corpus), node_count, self.topics, sampler_class.bytes_per_cell
        )
        return sampler_class(self._get_sampler_settings(), corpus, tree, seeds)

    def _build_prior(self, corpus: Corpus, seed_word_ids: list[int]) -> TreePrior:
        links, vocabulary_size = self._resolve_links(corpus), len(corpus.vocabulary)
        constraints = Constraints.from_words(corpus, self.must_link, self.cannot_link)
        selection = self.words
        if selection == "auto":
            selection = "balanced" if len(links) and len(find_main_languages(corpus)) > 1 else "all"
        if selection == "balanced":
            required_words = [*seed_word_ids, *chain(*constraints.groups)]
            links = select_balanced_entries(links, corpus, required_words)
        root = build_tree(
            links,
            constraints,
            range(vocabulary_size) if selection == "all" else seed_word_ids,
            self.link_strength,
            self.hierarchy_strength if self.hierarchy else None,
        )
        token_count = np.count_nonzero(np.isin(corpus.words, list(root.iterate_words())))
        if not token_count:
            raise SiyaqError(f"`words: {selection}` leaves nothing to model: no word has a link")
        logger.info("The tree covers %d of the corpus's %d tokens", token_count, corpus.words.size)
        return build_tree_prior(root, vocabulary_size, self.beta)

    def _compute_token_likelihoods(self, corpus: Corpus) -> tuple[np.ndarray, np.ndarray]:
        # As in training, the probabilities are not conditioned on the word's language.
        return corpus.words, self._word_probabilities

    def _validate_parameters(self) -> None:
        path_offsets, parents, priors, totals = self._tree
        node_count, counts = len(parents), self.parameters["counts"]
        if not (
            path_offsets.dtype == parents.dtype == np.uint32
            and path_offsets.shape == (len(self.vocabulary) + 1,)
            and parents.shape == priors.shape == totals.shape == (node_count,)
            and counts.shape == (node_count, self.topics)
            and 0 == path_offsets[0] < path_offsets[-1] < node_count
            and np.all(path_offsets[:-1] <= path_offsets[1:])
            and np.all((parents[:-1] > np.arange(node_count - 1)) & (parents[:-1] < node_count))
            and parents[-1] == node_count - 1
            and np.all((priors > 0) & (totals[parents] > 0) & np.isfinite(priors + totals))
            and counts.min() >= 0
        ):
            raise ValueError("its tree is malformed")


def _validate_word_lists(name: str, links: Sequence[Sequence[str]]) -> list[list[str]]:
    if any(isinstance(words, str) or len(words) < 2 for words in links):
        raise SiyaqError(f"`{name}` must consist of lists of 2 or more words")
    return [list(words) for words in links]
