description: "The named entity recognizer. Default: the bundled models."
type: object
default: {}
additionalProperties: false
maxProperties: 1
properties:
  train:
    description: >-
      Files of labelled training sentences, as BIO columns, in OpenNLP's format, or as JSON Lines
      with `tokens` and `tags`. They may be in English, Arabic or Chinese, or in several of them.
    type: array
    items: {type: string, format: path}
  model:
    description: The `annotations/names.model` of an earlier run, instead of `train`.
    type: string
    format: path
