description: >-
  `auto`, which finds the number of topics with the model `mixture`; or the numbers of topics to try,
  of which the run recommends one. The other models take `auto` as 20.
type: [array, string]
pattern: ^auto$
items: {type: integer, minimum: 1, maximum: 10000}
minItems: 1
uniqueItems: true
default: auto
