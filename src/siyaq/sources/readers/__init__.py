"""One reader for each source format. Every reader produces a `Table`."""
