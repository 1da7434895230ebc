description: >-
  Number of Gibbs sweeps, for every model. Default: [depends on the model](../user-guide/models.md).
type: integer
minimum: 1
maximum: 1000000
