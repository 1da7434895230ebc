"""Helpers for tests that drive a sampler directly."""

import numpy as np

from siyaq.samplers import training


def create_sampler(model, corpus):
    """Return the initialised sampler of `model`, with the documents in corpus order."""
    return model._create_sampler(corpus, np.arange(len(corpus)))


def run_plain_sweep(sampler, sweep_index):
    sampler.run_sweep(sweep_index, sweep_count=0)  # a chain of 0 sweeps has no annealing


def count_cells(rows, columns, shape):
    """Return a contingency table, computed independently of the library."""
    counts = np.zeros(shape, int)
    np.add.at(counts, (np.array(rows), np.array(columns)), 1)
    return counts


def interrupt_once(monkeypatch, sampler_class, interrupted_sweep):
    """Checkpoint every sweep and interrupt one. Return the list of sweep indices that start."""
    run_sweep, started_sweeps = sampler_class.run_sweep, []

    def run_or_interrupt(sampler, sweep_index, sweep_count):
        started_sweeps.append(sweep_index)
        if len(started_sweeps) == interrupted_sweep + 1:
            raise KeyboardInterrupt
        run_sweep(sampler, sweep_index, sweep_count)

    monkeypatch.setattr(training, "CHECKPOINT_SECONDS", 0)
    monkeypatch.setattr(sampler_class, "run_sweep", run_or_interrupt)
    return started_sweeps
