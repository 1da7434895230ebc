description: >-
  Settings of the [multilingual model](../user-guide/languages.md) `concept`. It also takes those of
  `lda`, but the default sum of `alpha` is derived from the mean post length.
type: object
additionalProperties: false
properties:
  lean_ratio:
    description: >-
      A concept this many times more frequent in one language is normalized only against similar
      concepts. Smaller values mix the languages more. Default: derived from the mean post length.
    type: number
    minimum: 1
