description: >-
  Training text from which Punkt learns abbreviations. By default, only rules split sentences.
type: object
default: {}
additionalProperties: false
properties:
  train:
    description: Unlabelled plain text files to train on.
    type: array
    items: {type: string, format: path}
  train_on_posts:
    description: Train on the posts themselves.
    type: boolean
