"""The interface between a Markov chain and the training loop."""

from abc import ABC, abstractmethod

import numpy as np

from siyaq.kernels.arrays import round_up_to_lanes
from siyaq.samplers.priors import compute_column_tail_counts, estimate_alphas
from siyaq.samplers.settings import SamplerSettings


class Sampler(ABC):
    """One chain over a corpus. Its random numbers depend only on the seed and the sweep index."""

    lengths: np.ndarray  # (documents,)
    doc_topic: np.ndarray  # counts of shape (documents, ≥ topics); further columns are padding
    max_averaged_sweeps = 10  # spread over the last 20% of the chain

    def __init__(self, settings: SamplerSettings) -> None:
        self.settings, self.topic_count = settings, settings.topic_count
        self.width = round_up_to_lanes(self.topic_count)
        self.alphas = np.full(self.topic_count, settings.alpha / self.topic_count)
        self.beta = settings.beta

    @abstractmethod
    def run_sweep(self, sweep_index: int, sweep_count: int) -> None:
        """Run sweep `sweep_index`, counted from 0, of a chain of `sweep_count` sweeps."""

    def count_annealing_sweeps(self, sweep_count: int) -> int:
        """Return how many of `sweep_count` sweeps precede those that sample the true posterior."""
        return 0

    @abstractmethod
    def get_assignments(self) -> np.ndarray:
        """Return each token's topic, as uint16 in corpus order."""

    def finalize_assignments(self) -> np.ndarray:
        """Return the last assignments. The sampler may free its memory to make room for them."""
        return self.get_assignments()

    @abstractmethod
    def compute_log_likelihood(self) -> float:
        """Return the collapsed log joint probability of the words and their assignments."""

    def compute_document_tail_counts(self) -> np.ndarray:
        """Return each topic's tail counts over the documents, as `samplers.priors` defines them."""
        return compute_column_tail_counts(self.doc_topic, self.topic_count)

    def accumulate_doc_topic(self, table: np.ndarray) -> None:
        """Add the document-topic counts to `table`, of shape (documents, topics)."""
        np.add(table, self.doc_topic[:, : self.topic_count], out=table, casting="unsafe")

    def optimize_priors(self) -> None:
        tail_counts = self.compute_document_tail_counts()
        self.alphas = estimate_alphas(tail_counts, self.lengths, self.alphas)

    @abstractmethod
    def get_state(self) -> dict[str, np.ndarray]:
        """Return what `set_state` needs, besides the priors. Checkpoints store these keys."""

    @abstractmethod
    def set_state(self, state: dict[str, np.ndarray]) -> None:
        """Restore `state` in a sampler that was created with the same corpus and settings."""

    def export_parameters(self) -> dict[str, np.ndarray]:
        """Return what inference needs besides word counts and priors. Models store these keys."""
        return {}


def select_count_dtype(lengths: np.ndarray) -> type[np.integer]:
    """Return the dtype for the document-topic counts of documents with these `lengths`."""
    return np.uint16 if lengths.max() <= np.iinfo(np.uint16).max else np.int32
