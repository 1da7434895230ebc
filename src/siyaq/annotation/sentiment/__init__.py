"""Sentiment analysis: lexicon matching, negation handling and a linear classifier."""
