description: >-
  The models to train; the first is the run's selected model. Default: `mixture` with `topics: auto`.
  With a number of topics, or with a setting that `mixture` lacks such as `seed_words`, it is `lda`
  for one language and `concept` for several.
type: array
items: {enum: [mixture, lda, tree, concept, seq, coi, cox]}
minItems: 1
uniqueItems: true
