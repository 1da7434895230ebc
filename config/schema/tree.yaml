description: >-
  Settings of the [Dirichlet-tree model](../user-guide/tree.md) `tree`. It also takes those of
  `lda`.
type: object
additionalProperties: false
properties:
  sampler:
    description: >-
      The Gibbs sampler. Only `vector`, the fastest, is multithreaded. Default: `vector`.
    enum: [vector, naive, fast, fast-est]
  words:
    description: >-
      The words to model: `all`, the `linked` ones, or those in `balanced` entries, which the
      languages use at similar rates. `auto`, the default, is `balanced` in a multilingual corpus
      and `all` otherwise.
    enum: [auto, balanced, linked, all]
  link_strength:
    description: >-
      Total prior of the words in a dictionary entry or a must-link. Default: 1,000,000.
    type: number
    minimum: 1.0e-8
    maximum: 1.0e+6
  hierarchy:
    description: "Attach entries to their WordNet hypernyms instead of the root. Default: `false`."
    type: boolean
  hierarchy_strength:
    description: "Minimum total prior of a hypernym's children. Default: 1."
    type: number
    minimum: 1.0e-8
    maximum: 1.0e+6
  constraints:
    description: A table whose rows have `must` or `cannot`, followed by words of one language.
    type: string
    format: path
  must_link:
    description: Lists of words that share their topics.
    type: array
    items: {type: array, items: {type: string}, minItems: 2}
  cannot_link:
    description: Lists of words of which a topic may contain only one.
    type: array
    items: {type: array, items: {type: string}, minItems: 2}
