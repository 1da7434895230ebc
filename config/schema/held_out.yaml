description: >-
  Fraction of documents to hold out, such as 0.1. Each model is fitted a second time without them,
  and evaluation.csv reports its likelihood on them.
type: number
exclusiveMinimum: 0
exclusiveMaximum: 1
