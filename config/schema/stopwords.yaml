description: >-
  [Words to exclude](../user-guide/text.md#stop-words-and-phrases) from every model. A change does
  not repeat tokenization.
type: object
additionalProperties: false
default: {}
properties:
  words:
    description: Words and phrases to drop, in any inflection or letter case.
    type: array
    items: {type: string}
  files:
    description: Files of words and phrases to drop, one per line.
    type: array
    items: {type: string, format: path}
  builtin:
    description: "Drop each language's function words. Default: `true`."
    type: boolean
  numbers:
    description: "Drop numbers. Words with a digit, such as `5G`, stay. Default: `true`."
    type: boolean
