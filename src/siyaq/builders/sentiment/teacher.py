"""The teacher of the default classifier: a small network from a word's embedding to its log-odds.

The embeddings are multilingual, so the labels of one language inform the words of the others. The
network's output for every common word is stored, and so it is not needed at run time.
"""

import numpy as np
import torch

from siyaq.annotation.sentiment.classifier import LengthNorm, SentimentClassifier
from siyaq.annotation.sentiment.features import (
    NEGATION_MARKER,
    USER_MATCH_BIT,
    FeatureTable,
    compute_word_scales,
)
from siyaq.annotation.sentiment.fitting import LABELS, TrainingTexts, to_log_odds
from siyaq.builders.sentiment.vocabulary import WordVectors
from siyaq.utils.factorize import factorize

HIDDEN_SIZE, DROPOUT, INPUT_SCALE = 96, 0.2, 8
EPOCHS, BATCH_SIZE = 4, 512
NETWORK_LEARNING_RATE, LINEAR_LEARNING_RATE, WEIGHT_DECAY = 0.004, 0.03, 0.1
MIN_LOG_ODDS = 0.3  # a smaller weight is not stored
MAX_NEGATED_RANK = 0.35  # a rarer word has no weight of its own under negation
# Per unit of weight of a user's entry. A strong one then decides a text of about 25 words.
USER_ENTRY_LOG_ODDS = 8.0


def train_teacher(texts: TrainingTexts, vocabulary: WordVectors) -> SentimentClassifier:
    """Return a classifier with a weight for each common word, and none for shorter n-grams."""
    torch.manual_seed(1)
    torch.set_num_threads(1)
    network = torch.nn.Sequential(
        torch.nn.Linear(vocabulary.vectors.shape[1], HIDDEN_SIZE),
        torch.nn.ReLU(),
        torch.nn.Dropout(DROPOUT),
        torch.nn.Linear(HIDDEN_SIZE, 2 * len(LABELS)),
        torch.nn.Unflatten(1, (2, len(LABELS))),  # plain and negated
    )
    vectors = torch.from_numpy(vocabulary.vectors).float() * INPUT_SCALE
    match_weights = _fit_network(network, texts, vocabulary, vectors)
    with torch.no_grad():
        plain, negated = to_log_odds(network.eval()(vectors).numpy()).T
    scales = compute_word_scales(vocabulary.words)
    plain *= (vocabulary.ranks <= 1) & (abs(plain) > MIN_LOG_ODDS)
    changes = negated - plain  # a negated word has both features
    changes *= (vocabulary.ranks < MAX_NEGATED_RANK) & (abs(changes) > MIN_LOG_ODDS)
    names = [f"{marker}<{word}>" for marker in ("", NEGATION_MARKER) for word in vocabulary.words]
    weights = np.append(plain / scales, changes / scales)
    stored = np.flatnonzero(weights)
    match_log_odds = to_log_odds(match_weights)
    match_log_odds[USER_MATCH_BIT:] = USER_ENTRY_LOG_ODDS * np.resize(
        [1 - 0.5j, 1j - 0.5], USER_MATCH_BIT
    )
    table = FeatureTable.from_names([names[index] for index in stored], weights[stored])
    return SentimentClassifier({}, match_log_odds, table)


def _fit_network(
    network: torch.nn.Module, texts: TrainingTexts, vocabulary: WordVectors, vectors: torch.Tensor
) -> np.ndarray:
    """Train `network`, and return the weights of the lexicon's match kinds."""
    words, word_counts = texts.count_words()
    word_rows = vocabulary.find_rows([word.removeprefix(NEGATION_MARKER) for word in words])
    is_negated = np.array([word.startswith(NEGATION_MARKER) for word in words], np.intp)
    groups, group_ids = factorize(texts.groups)
    match_counts = torch.tensor(texts.count_matches().toarray()).float()
    lengths = np.diff(texts.tagged.batch.word_offsets)
    scales = torch.tensor(LengthNorm().compute_scales(lengths)).float()[:, None]
    labels, text_weights = torch.tensor(texts.labels), torch.tensor(texts.weights).float()
    match_weights = torch.zeros(match_counts.shape[1], len(LABELS), requires_grad=True)
    biases = torch.zeros(len(groups), len(LABELS), requires_grad=True)
    optimizer = torch.optim.AdamW(
        [
            {"params": network.parameters(), "weight_decay": WEIGHT_DECAY},
            {"params": [match_weights, biases], "lr": LINEAR_LEARNING_RATE, "weight_decay": 0},
        ],
        lr=NETWORK_LEARNING_RATE,
    )
    batches = [
        rows for _ in range(EPOCHS) for rows in torch.randperm(len(labels)).split(BATCH_SIZE)
    ]
    schedule = torch.optim.lr_scheduler.LinearLR(optimizer, 1, 0.02, len(batches))
    for rows in batches:
        counts = word_counts[rows.numpy()]
        vector_rows, inverse = np.unique(word_rows[counts.indices], return_inverse=True)
        totals = torch.nn.functional.embedding_bag(
            torch.tensor(2 * inverse + is_negated[counts.indices]),
            network(vectors[vector_rows]).flatten(0, 1),
            torch.tensor(counts.indptr[:-1]).long(),
            mode="sum",
            per_sample_weights=torch.tensor(counts.data).float(),
        )
        logits = (totals + match_counts[rows] @ match_weights) * scales[rows]
        losses = torch.nn.functional.cross_entropy(
            logits + biases[group_ids[rows.numpy()]], labels[rows], reduction="none"
        )
        optimizer.zero_grad()
        (losses * text_weights[rows]).mean().backward()
        optimizer.step()
        schedule.step()
    return match_weights.detach().numpy()
