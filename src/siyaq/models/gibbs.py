"""The settings, fitting and inference of the models that use Gibbs sampling."""

import json
import time
from abc import abstractmethod
from collections.abc import Sequence
from hashlib import blake2b
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np

from siyaq.corpus import Corpus
from siyaq.errors import SiyaqError
from siyaq.io.files import StrPath
from siyaq.kernels.counting import count_pairs
from siyaq.models.base import BaseTopicModel, check_training_corpus
from siyaq.models.inference import infer_topic_proportions
from siyaq.models.limits import MAX_TOPICS, check_model_size
from siyaq.samplers.base import Sampler
from siyaq.samplers.settings import SamplerSettings
from siyaq.samplers.training import Checkpoint, Trainer
from siyaq.utils.ragged import compute_offsets, gather_segments
from siyaq.utils.validation import validate_integer, validate_prior


class GibbsTopicModel(BaseTopicModel):
    """A model fitted by collapsed Gibbs sampling. The priors mean the same as in MALLET.

    Args:
        topics: The number of topics, K.
        alpha: The Dirichlet prior on each document's topics, as a sum over topics.
        beta: The Dirichlet prior on each topic's words, per word.
        optimize_interval: Sweeps between estimates of the priors. 0 keeps them fixed.
        optimize_burn_in: Sweeps before the first estimate. The default is the end of the
            annealing, or 20% of the sweeps if that is later.
        seed_words: A list of words for each seeded topic, starting with topic 0.
        seed: The random seed. It determines the model for any `threads` and document order.
        threads: The number of threads for fitting and inference.
    """

    default_iterations: ClassVar[int] = 1000

    def __init__(
        self,
        topics: int = 20,
        *,
        alpha: float = 5.0,
        beta: float = 0.01,
        optimize_interval: int = 10,
        optimize_burn_in: int | None = None,
        seed_words: Sequence[Sequence[str]] = (),
        seed: int = 1,
        threads: int = 1,
    ) -> None:
        self.topics = validate_integer("topics", topics, 1, MAX_TOPICS)
        self.alpha = validate_prior("alpha", alpha)
        self.beta = validate_prior("beta", beta)
        self.optimize_interval = validate_integer("optimize_interval", optimize_interval, 0)
        if optimize_burn_in is not None:
            optimize_burn_in = validate_integer("optimize_burn_in", optimize_burn_in, 0)
        self.optimize_burn_in = optimize_burn_in
        if any(isinstance(words, str) for words in seed_words):
            raise SiyaqError("`seed_words` must have one list of words for each seeded topic")
        if len(seed_words) > self.topics:
            raise SiyaqError(f"`seed_words` has {len(seed_words)} lists for {self.topics} topics")
        self.seed_words = [list(words) for words in seed_words]
        self.seed = validate_integer("seed", seed, 0, 2**63 - 1)
        self.threads = validate_integer("threads", threads, 1)
        self.iterations, self._show_progress = self.default_iterations, False  # `fit` sets both

    @property
    def settings(self) -> dict[str, Any]:
        """The constructor arguments that affect the result. The model file stores these keys."""
        return {
            "topics": self.topics,
            "alpha": self.alpha,
            "beta": self.beta,
            "optimize_interval": self.optimize_interval,
            "optimize_burn_in": self.optimize_burn_in,
            "seed_words": self.seed_words,
            "seed": self.seed,
        }

    def fit(
        self,
        corpus: Corpus,
        iterations: int | None = None,
        *,
        progress: bool = False,
        checkpoint: StrPath | None = None,
    ) -> Self:
        """Fit the model by collapsed Gibbs sampling.

        Args:
            corpus: The training documents.
            iterations: The number of sweeps. The default is the class's `default_iterations`.
            progress: Whether to show a progress bar on a terminal.
            checkpoint: A file to which the state is saved every 60 s, and from which an
                interrupted fit resumes with identical results. It is deleted on success.

        Returns:
            The model itself.

        Raises:
            SiyaqError: If the corpus is empty, or the model would not fit in memory.
        """
        start_time = time.perf_counter()
        check_training_corpus(corpus)
        if iterations is None:
            iterations = self.default_iterations
        self.iterations = validate_integer("iterations", iterations, 1)
        check_model_size(corpus.words.size, len(corpus), len(corpus.vocabulary), self.topics)
        self._clear_cached_properties()
        self._show_progress = progress
        order = corpus.get_content_order()
        sampler = self._create_sampler(corpus, order)
        checkpoint_file = None
        if checkpoint:
            checkpoint_file = Checkpoint(Path(checkpoint), self._compute_checkpoint_key(corpus))
        trainer = Trainer(sampler, checkpoint_file, start_time)
        trainer.run_sweeps(f"{self.name}, {self.topics} topics, seed {self.seed}")

        self.vocabulary, self.preprocessing = corpus.vocabulary, corpus.preprocessing
        self.alphas, self.fitted_beta = sampler.alphas, sampler.beta
        self.parameters, self.trace = sampler.export_parameters(), trainer.trace
        self._posterior_mean = trainer.get_posterior_mean()
        assignments = sampler.finalize_assignments()
        del sampler, trainer  # the largest objects: free them before the copies below
        self._document_starts, self._document_ranks = corpus.starts, np.argsort(order)
        self.token_topics = gather_segments(
            assignments, compute_offsets(corpus.lengths[order]), self._document_ranks
        )
        self.word_topic = count_pairs(
            corpus.words, self.token_topics, len(self.vocabulary), self.topics
        )
        if checkpoint_file:
            checkpoint_file.path.unlink(missing_ok=True)
        return self

    def get_topic_proportions(self, documents: np.ndarray) -> np.ndarray:
        """Return `doc_topics[documents]`, without computing the rows of the other documents."""
        self._check_has_documents()
        return self._posterior_mean.get_topic_proportions(self._document_ranks[documents])

    def transform(self, corpus: Corpus) -> np.ndarray:
        """Infer the topic proportions of encoded documents, by CVB0 (Asuncion et al., 2009).

        Args:
            corpus: Documents with this model's vocabulary.

        Returns:
            Proportions, float32 of shape (documents, topics).
        """
        self._check_vocabulary(corpus)
        rows, likelihoods = self._compute_token_likelihoods(corpus)
        return infer_topic_proportions(rows, corpus.starts, likelihoods, self.alphas, self.threads)

    @abstractmethod
    def _create_sampler(self, corpus: Corpus, document_order: np.ndarray) -> Sampler:
        """Return a new sampler over the documents of `corpus`, taken in `document_order`."""

    def _get_sampler_settings(self) -> SamplerSettings:
        return SamplerSettings(
            topic_count=self.topics,
            alpha=self.alpha,
            beta=self.beta,
            iterations=self.iterations,
            optimize_interval=self.optimize_interval,
            optimize_burn_in=self.optimize_burn_in,
            seed_words=self.seed_words,
            seed=self.seed,
            thread_count=self.threads,
            show_progress=self._show_progress,
        )

    def _compute_token_likelihoods(self, corpus: Corpus) -> tuple[np.ndarray, np.ndarray]:
        """Return a row index for each token, and the table whose rows are p(token | topic)."""
        return corpus.words, self.emissions

    def _compute_checkpoint_key(self, corpus: Corpus) -> str:
        """Return a digest of everything that the chain depends on. A subclass adds its inputs."""
        description = [self.name, self.settings, self.iterations, corpus.vocabulary.to_json()]
        digest = blake2b(json.dumps(description).encode())
        digest.update(corpus.words.data)
        digest.update(corpus.starts.data)
        return digest.hexdigest()
