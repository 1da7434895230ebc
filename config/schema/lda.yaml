description: Settings of the model `lda`, with MALLET's meanings.
type: object
additionalProperties: false
properties:
  alpha:
    description: "Initial document-topic prior, summed over topics. Default: 5."
    type: number
    exclusiveMinimum: 0
  beta:
    description: "Initial topic-word prior, per word. Default: 0.01."
    type: number
    exclusiveMinimum: 0
  optimize_interval:
    description: "Sweeps between re-estimates of the priors; 0 keeps them fixed. Default: 10."
    type: integer
    minimum: 0
  optimize_burn_in:
    description: "Sweeps before the first re-estimate. Default: the length of annealing."
    type: integer
    minimum: 0
