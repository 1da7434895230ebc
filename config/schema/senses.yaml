description: Word sense induction, for the models `seq`, `coi` and `cox`.
type: object
additionalProperties: false
default: {}
properties:
  min_count:
    description: "Minimum number of occurrences for a word to have several senses. Default: 20."
    type: integer
    minimum: 2
  window:
    description: "Context size, in modelled words on each side. Default: 10."
    type: integer
    minimum: 1
    maximum: 100
  seed:
    description: >-
      Random seed of the induction, whose senses all models and `seeds` share. Default: 1.
    type: integer
    minimum: 0
