description: >-
  Settings of the model `coi`. It takes those of `lda` as well, but `alpha` (3) keeps its
  sum, and `beta`, which follows from the corpus's size by default, stays fixed.
type: object
additionalProperties: false
properties:
  kappa:
    description: How freely one context mixes senses. At 0, the default, it has one; the slides have 1.
    type: number
    minimum: 0
  eta:
    description: The senses' prior, for each context word. It is 1.5 by default.
    type: number
    exclusiveMinimum: 0
  sweeps_a_round:
    description: Sweeps over the topics for each sweep over the senses, 10 by default.
    type: integer
    minimum: 1
