"""The training loop: sweeps, prior optimisation, averaging, tracing and checkpoints."""

import time
from pathlib import Path
from typing import NamedTuple

import numpy as np

from siyaq.errors import SiyaqError
from siyaq.io.archive import read_archive, write_archive
from siyaq.samplers.base import Sampler
from siyaq.samplers.trace import TracePoint
from siyaq.utils.logging import create_progress_bar, logger

CHECKPOINT_VERSION = 4  # increment after any change in what a sampler draws or stores
CHECKPOINT_SECONDS = 60.0
TRACE_POINTS = 25
MIN_TRACE_INTERVAL = 10  # sweeps


class PosteriorMean(NamedTuple):
    """Document-topic counts summed over late sweeps, which take less memory than proportions."""

    summed_counts: np.ndarray
    sweep_count: int
    alphas: np.ndarray

    def get_topic_proportions(self, documents: np.ndarray) -> np.ndarray:
        counts, prior = self.summed_counts[documents], self.alphas * self.sweep_count
        proportions = np.add(counts, prior, dtype=np.float32)
        proportions /= (counts.sum(axis=1) + prior.sum())[:, None]
        return proportions


class Checkpoint(NamedTuple):
    path: Path
    key: str  # a digest of the corpus and settings, so that no other run resumes from the file


class Trainer:
    """Runs a sampler for `settings.iterations` sweeps. `start_time` is a `time.perf_counter()`."""

    def __init__(self, sampler: Sampler, checkpoint: Checkpoint | None, start_time: float) -> None:
        self.sampler, self.checkpoint, self.start_time = sampler, checkpoint, start_time
        self.iterations = iterations = sampler.settings.iterations
        self.completed_sweeps = 0
        self.trace: list[TracePoint] = []

        annealing_sweeps = sampler.count_annealing_sweeps(iterations)
        burn_in = sampler.settings.optimize_burn_in
        self.burn_in = max(annealing_sweeps, iterations // 5) if burn_in is None else burn_in
        max_sweeps = sampler.max_averaged_sweeps
        window = min(iterations // 5, iterations - annealing_sweeps - 1)
        step = max(1, window // max_sweeps)
        self.averaged_sweeps = range(iterations, iterations - window - 1, -step)[:max_sweeps]
        dtype = np.min_scalar_type(int(sampler.lengths.max()) * max_sweeps)
        self.summed_counts = np.zeros((sampler.lengths.size, sampler.topic_count), dtype)

    def run_sweeps(self, description: str) -> None:
        """Run the remaining sweeps, under a progress bar with this `description`."""
        if self.checkpoint and self.checkpoint.path.exists():
            self._load_checkpoint(self.checkpoint)
        last_save_time = time.perf_counter()
        remaining = self.iterations - self.completed_sweeps
        show_progress = self.sampler.settings.show_progress
        with create_progress_bar(description, remaining, "sweeps", show_progress) as progress_bar:
            while self.completed_sweeps < self.iterations:
                self._run_iteration()
                progress_bar.update()
                if self.checkpoint and time.perf_counter() - last_save_time >= CHECKPOINT_SECONDS:
                    self._save_checkpoint(self.checkpoint)
                    last_save_time = time.perf_counter()

    def get_posterior_mean(self) -> PosteriorMean:
        return PosteriorMean(self.summed_counts, len(self.averaged_sweeps), self.sampler.alphas)

    def _run_iteration(self) -> None:
        sampler, interval = self.sampler, self.sampler.settings.optimize_interval
        sampler.run_sweep(self.completed_sweeps, self.iterations)
        self.completed_sweeps = sweep = self.completed_sweeps + 1
        if interval and sweep > self.burn_in and sweep % interval == 0:
            sampler.optimize_priors()
        if sweep in self.averaged_sweeps:
            sampler.accumulate_doc_topic(self.summed_counts)
        trace_interval = max(MIN_TRACE_INTERVAL, self.iterations // TRACE_POINTS)
        if (self.iterations - sweep) % trace_interval == 0:
            per_token = sampler.compute_log_likelihood() / max(1, int(sampler.lengths.sum()))
            self.trace.append(TracePoint(sweep, time.perf_counter() - self.start_time, per_token))

    def _save_checkpoint(self, checkpoint: Checkpoint) -> None:
        header = {
            "identity": checkpoint.key,
            "done": self.completed_sweeps,
            "seconds": time.perf_counter() - self.start_time,
            "trace": self.trace,
            "beta": self.sampler.beta,
        }
        arrays = {"alphas": self.sampler.alphas, **self.sampler.get_state()}
        if self.completed_sweeps >= self.averaged_sweeps[-1]:
            arrays["summed_counts"] = self.summed_counts
        write_archive(checkpoint.path, "checkpoint", CHECKPOINT_VERSION, header, arrays)

    def _load_checkpoint(self, checkpoint: Checkpoint) -> None:
        try:
            header, arrays = read_archive(checkpoint.path, "checkpoint", CHECKPOINT_VERSION)
        except SiyaqError as error:
            logger.warning("Ignoring the checkpoint: %s", error)
            return
        if (header["identity"], header["version"]) != (checkpoint.key, CHECKPOINT_VERSION):
            return
        self.completed_sweeps = header["done"]
        self.trace = [TracePoint(*point) for point in header["trace"]]
        self.start_time -= header["seconds"]
        self.summed_counts = arrays.pop("summed_counts", self.summed_counts)
        self.sampler.alphas, self.sampler.beta = arrays.pop("alphas"), header["beta"]
        self.sampler.set_state(arrays)
        logger.info("Resuming after sweep %d of %d", self.completed_sweeps, self.iterations)
