description: >-
  [Word sequences to count as one term](../user-guide/text.md#stop-words-and-phrases), such as `Bank
  of England`.
type: object
additionalProperties: false
default: {}
properties:
  words:
    description: Phrases, which match in any inflection or letter case.
    type: array
    items: {type: string}
  files:
    description: Files with one phrase per line.
    type: array
    items: {type: string, format: path}
  automatic:
    description: "Also detect collocations in the posts. Default: `false`."
    type: boolean
