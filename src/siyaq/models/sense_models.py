"""Tang's 3 topic models with induced word senses: SEQ, COI and COX."""

from abc import abstractmethod
from functools import cached_property
from hashlib import blake2b
from typing import Any

import numpy as np

from siyaq.corpus import Corpus
from siyaq.errors import SiyaqError
from siyaq.kernels.arrays import pad_to_lanes
from siyaq.kernels.hdp.contexts import Contexts
from siyaq.kernels.hdp.sampler import MAX_SENSES, RHO
from siyaq.kernels.sense_topics.contexts import AmbiguousTokens, mix_type_emissions
from siyaq.models.gibbs import GibbsTopicModel
from siyaq.models.inference import infer_topic_proportions
from siyaq.models.limits import check_model_size
from siyaq.samplers.base import Sampler
from siyaq.samplers.sense_topics import CoiSampler, CoxSampler, SeqSampler
from siyaq.samplers.settings import SenseStepSettings
from siyaq.senses.contexts import split_corpus
from siyaq.senses.profiles import Senses, compute_vocabulary_digest
from siyaq.utils.parallel import map_in_threads
from siyaq.utils.ragged import expand_segment_ids
from siyaq.utils.validation import validate_integer, validate_prior

BETA_PER_TOKEN, MIN_DEFAULT_BETA, MAX_DEFAULT_BETA = 1 / 12, 0.01, 1.0
CELLS_PER_BATCH = 4_000_000  # tokens × topics, in inference
MIN_LABEL_TOKENS = 5  # of a word, both in a topic and outside it
WORDS_PER_LABEL = 2


class SenseModel(GibbsTopicModel):
    """The base class of the models with word senses. A type is a (word, sense) pair.

    Args:
        topics: The number of topics, K.
        senses: The result of `Senses.induce` on the same corpus. By default, `fit` induces them.
        alpha: The sum of the document prior. Only its proportions are estimated.
        beta: The fixed topic prior. By default it grows with the mean count of a word in a topic.
        optimize_interval: Sweeps between estimates of the document prior. 0 keeps it fixed.
        optimize_burn_in: Sweeps before the first estimate.
        **settings: The other arguments of `GibbsTopicModel`.

    References:
        Tang. Incorporating Statistical Word Senses in Topic Model (slides).
    """

    default_iterations = 200

    def __init__(
        self,
        topics: int = 20,
        *,
        senses: Senses | None = None,
        alpha: float = 3.0,
        beta: float | None = None,
        optimize_interval: int = 5,
        optimize_burn_in: int | None = 0,
        **settings: Any,
    ) -> None:
        super().__init__(
            topics,
            alpha=alpha,
            beta=MIN_DEFAULT_BETA if beta is None else beta,
            optimize_interval=optimize_interval,
            optimize_burn_in=optimize_burn_in,
            **settings,
        )
        self._has_default_beta = beta is None
        if not isinstance(senses, Senses | None):
            raise SiyaqError("`senses` must come from siyaq.senses.Senses.induce or .load")
        self._initial_senses = senses

    @property
    def settings(self) -> dict[str, Any]:
        return {**super().settings, "beta": None if self._has_default_beta else self.beta}

    @cached_property
    def senses(self) -> Senses:
        """The senses at the end of training."""
        self._check_fitted()
        return Senses.from_arrays(self.parameters)

    @property
    def type_topic(self) -> np.ndarray:
        """Counts in the last sweep, of shape (types, topics)."""
        return self.parameters["type_topic"]

    def get_sense_label(self, word_id: int, topic: int) -> str:
        """Return a label such as `2: river, shore` for a word's majority sense in `topic`.

        The label is empty unless the word mostly has other senses in the other topics.
        """
        counts = self.type_topic[slice(*self.senses.type_starts[word_id : word_id + 2])]
        inside = counts[:, topic]
        outside, sense = counts.sum(axis=1) - inside, int(inside.argmax())
        if (
            min(inside.sum(), outside.sum()) < MIN_LABEL_TOKENS
            or 2 * inside[sense] <= inside.sum()
            or 2 * outside[sense] >= outside.sum()
        ):
            return ""
        cue_ids = self.senses.get_context_words(word_id, sense, WORDS_PER_LABEL)
        cues = [self.vocabulary.forms[cue_id] for cue_id in cue_ids]
        return f"{sense + 1}: {', '.join(cues)}" if cues else str(sense + 1)

    def transform(self, corpus: Corpus) -> np.ndarray:
        """Infer proportions as `GibbsTopicModel.transform` does, using each token's context."""
        self._check_vocabulary(corpus)

        def infer_batch(batch: Corpus) -> np.ndarray:
            rows, likelihoods = self._compute_token_likelihoods(batch)
            return infer_topic_proportions(rows, batch.starts, likelihoods, self.alphas)

        batches = (batch for batch, _ in split_corpus(corpus, CELLS_PER_BATCH // self.topics))
        proportions = map_in_threads(infer_batch, batches, self.threads)
        return np.concatenate([np.empty((0, self.topics), np.float32), *proportions])

    @abstractmethod
    def _create_sense_sampler(self, corpus: Corpus, senses: Senses) -> Sampler: ...

    def _create_sampler(self, corpus: Corpus, document_order: np.ndarray) -> Sampler:
        corpus = corpus.take(document_order)
        senses = self._initial_senses or Senses.induce(corpus, threads=self.threads)
        if senses.vocabulary_digest != compute_vocabulary_digest(corpus.vocabulary):
            raise SiyaqError("`senses` was induced from a corpus with another vocabulary")
        check_model_size(corpus.words.size, len(corpus), senses.sizes.size, self.topics)
        if self._has_default_beta:
            density = corpus.words.size / (len(corpus.vocabulary) * self.topics)
            self.beta = min(max(density * BETA_PER_TOKEN, MIN_DEFAULT_BETA), MAX_DEFAULT_BETA)
        return self._create_sense_sampler(corpus, senses)

    def _compute_token_likelihoods(self, corpus: Corpus) -> tuple[np.ndarray, np.ndarray]:
        """Return a row for each token: its word's types, weighted by the token's context."""
        type_starts, emissions = self.senses.type_starts, self._padded_type_emissions
        contexts = self.senses.extract_contexts(corpus)
        words, weights = corpus.words[contexts.tokens], self._compute_sense_weights(contexts)
        likelihoods = emissions[type_starts[corpus.words]]
        tokens = AmbiguousTokens(
            contexts.tokens, type_starts[words], type_starts[words + 1], weights
        )
        mix_type_emissions(likelihoods, emissions, tokens)
        return np.arange(corpus.words.size, dtype=np.int32), likelihoods[:, : self.topics]

    def _compute_sense_weights(self, contexts: Contexts) -> np.ndarray:
        return self.senses.compute_likelihoods(contexts)

    @cached_property
    def _padded_type_emissions(self) -> np.ndarray:
        return pad_to_lanes(self._compute_type_emissions())

    def _compute_type_emissions(self) -> np.ndarray:
        """Return p(word, sense | topic), of shape (types, topics)."""
        smoothed = self.type_topic + self.fitted_beta
        return smoothed / smoothed.sum(axis=0)

    def _validate_parameters(self) -> None:
        counts, senses = self.type_topic, self.senses
        if senses.senses_per_word.size != len(self.vocabulary):
            raise ValueError("its senses do not match its vocabulary")
        if counts.shape != (senses.sizes.size, self.topics) or not (counts >= 0).all():
            raise ValueError("`type_topic` must have a count for each type and topic")

    def _compute_checkpoint_key(self, corpus: Corpus) -> str:
        digest = blake2b(super()._compute_checkpoint_key(corpus).encode())
        sense_arrays = self._initial_senses.to_arrays().values() if self._initial_senses else ()
        for array in (corpus.opens_sentence, corpus.neighbours, *sense_arrays):
            digest.update(b"" if array is None else array.tobytes())
        return digest.hexdigest()


class SEQ(SenseModel):
    """Sense induction, followed by LDA over the fixed (word, sense) types.

    The arguments are those of `SenseModel`.
    """

    name = "seq"

    def _create_sense_sampler(self, corpus: Corpus, senses: Senses) -> Sampler:
        return SeqSampler(self._get_sampler_settings(), corpus, senses)

    def _compute_sense_weights(self, contexts: Contexts) -> np.ndarray:
        return np.eye(MAX_SENSES, dtype=np.float32)[self.senses.predict_senses(contexts)]


class CoInference(SenseModel):
    """The base class of the models that sample senses and topics alternately.

    Args:
        topics: The number of topics, K.
        kappa: The concentration κ of a context's senses. Tang's model has 1. At 0, each context
            has a single sense.
        eta: The Dirichlet prior η of a sense, per context word.
        sweeps_a_round: Sweeps over the topics for each sweep over the senses.
        **settings: The other arguments of `SenseModel`.
    """

    def __init__(
        self,
        topics: int = 20,
        *,
        kappa: float = 0.0,
        eta: float = 1.5,
        sweeps_a_round: int = 10,
        **settings: Any,
    ) -> None:
        super().__init__(topics, **settings)
        self.kappa = 0.0 if kappa == 0 else validate_prior("kappa", kappa)
        self.eta = validate_prior("eta", eta)
        self.sweeps_a_round = validate_integer("sweeps_a_round", sweeps_a_round, 1)

    @property
    def settings(self) -> dict[str, Any]:
        return {
            **super().settings,
            "kappa": self.kappa,
            "eta": self.eta,
            "sweeps_a_round": self.sweeps_a_round,
        }

    @property
    def _sense_step(self) -> SenseStepSettings:
        return SenseStepSettings(
            kappa=self.kappa, eta=self.eta, sweeps_per_round=self.sweeps_a_round
        )


class COI(CoInference):
    """LDA over (word, sense) types, with topics and senses each resampled given the other.

    The arguments are those of `CoInference`.
    """

    name = "coi"

    def _create_sense_sampler(self, corpus: Corpus, senses: Senses) -> Sampler:
        return CoiSampler(self._get_sampler_settings(), corpus, senses, self._sense_step)


class COX(CoInference):
    """LDA over words, where a topic also generates the sense distribution of each context.

    The arguments are those of `CoInference`.
    """

    name = "cox"

    def _create_sense_sampler(self, corpus: Corpus, senses: Senses) -> Sampler:
        return CoxSampler(self._get_sampler_settings(), corpus, senses, self._sense_step)

    def _compute_type_emissions(self) -> np.ndarray:
        type_words = expand_segment_ids(self.senses.type_starts)
        smoothed = self.type_topic + RHO * self.senses.proportions[:, None]
        return self.emissions[type_words] * (smoothed / (self.word_topic[type_words] + RHO))
