# What a run with no `source` adds to the defaults. None of it reaches a run on other data.
name: demo
source:
  table: posts
  keep: [source, author]
  stopwords: {stopwords: word, items: name}
models: [concept, lda, tree, seq, coi, cox]
topics: [6]
