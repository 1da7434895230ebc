"""Synthetic corpora, generated from known topics."""

import numpy as np

from siyaq import Corpus
from siyaq.lexicon.links import Links


def generate_documents(document_count=200, length=40, topic_count=4, words_per_topic=30, seed=0):
    """Return token lists, in which word `t2w7` belongs to topic 2, and each list's main topic."""
    rng, shape = np.random.default_rng(seed), (document_count, length)
    main_topics = rng.integers(topic_count, size=document_count)
    noise_topics = rng.integers(topic_count, size=shape)
    topics = np.where(rng.random(shape) < 0.85, main_topics[:, None], noise_topics)
    ranks = (words_per_topic * rng.random(shape) ** 2).astype(int)
    docs = [
        [f"t{topic}w{rank}" for topic, rank in zip(*row, strict=True)]
        for row in zip(topics.tolist(), ranks.tolist(), strict=True)
    ]
    return docs, main_topics


def generate_corpus(**options):
    return Corpus.from_tokens(generate_documents(**options)[0])


def get_true_topics(corpus):
    """Return the topic that generated each token of a corpus from `generate_corpus`."""
    return np.array([int(term[1]) for term in corpus.vocabulary.terms], np.uint16)[corpus.words]


def create_links(corpus, *entries):
    """Return links for entries that are strings of space-separated terms."""
    word_ids = {term: word_id for word_id, term in enumerate(corpus.vocabulary.terms)}
    return Links.from_entries([word_ids[term] for term in entry.split()] for entry in entries)


def generate_bilingual_corpus(document_count=200, words_per_topic=30):
    """Return a corpus, links and the main topics. 50% of the words are linked, a few wrongly."""
    docs, main_topics = generate_documents(document_count, words_per_topic=words_per_topic)
    languages = ["en", "fr"] * (document_count // 2)
    docs = [[f"{code}-{word}" for word in doc] for doc, code in zip(docs, languages, strict=True)]
    corpus = Corpus.from_tokens(docs, languages)
    linked_ranks = range(0, words_per_topic, 2)
    correct = [f"en-t{t}w{w} fr-t{t}w{w}" for t in range(4) for w in linked_ranks]
    incorrect = [f"en-t{t}w{w} fr-t{(t + w) % 4}w{w + 2}" for t in range(4) for w in (1, 2, 3)]
    return corpus, create_links(corpus, *correct, *incorrect), main_topics
