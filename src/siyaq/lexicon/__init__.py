"""Lexical resources: WordNet, cross-lingual links and the sentiment lexicon."""
