description: >-
  Settings of the [sense model](../user-guide/senses.md) `seq`. It also takes those of `lda`, but
  the sum of `alpha` (default: 3) is fixed, and so is `beta` (default: derived from the corpus
  size).
type: object
additionalProperties: false
properties: {}
