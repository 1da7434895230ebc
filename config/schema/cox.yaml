description: >-
  Settings of the [sense model](../user-guide/senses.md) `cox`. It also takes those of `lda`, but
  the sum of `alpha` (default: 3) is fixed, and so is `beta` (default: derived from the corpus
  size).
type: object
additionalProperties: false
properties:
  kappa:
    description: >-
      Concentration of a context's sense distribution. At 0, a context has one sense; the published
      model uses 1. Default: 0.
    type: number
    minimum: 0
  eta:
    description: "Dirichlet prior of a sense, per context word. Default: 1.5."
    type: number
    exclusiveMinimum: 0
  sweeps_a_round:
    description: "Topic sweeps per sense sweep. Default: 10."
    type: integer
    minimum: 1
