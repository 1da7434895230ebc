"""Rebuilding of resources/sentiment. Most modules require the dependency group `maintenance`."""
