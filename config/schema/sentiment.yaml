description: "The sentiment lexicon and classifier. Default: the bundled ones."
type: object
default: {}
additionalProperties: false
not: {required: [train, classifier]}
properties:
  positive:
    description: >-
      File of positive English words, one per line. With `negative`, it is translated instead of Hu
      and Liu's opinion lexicon.
    type: string
    format: path
  negative:
    description: File of negative English words, one per line.
    type: string
    format: path
  corrections:
    description: >-
      A table with the columns `word` and `polarity` (positive, negative or neutral) that overrides
      the lexicon, such as an edited copy of `lexicon/sentiment_review.csv`.
    type: string
    format: path
  everyday_words:
    description: "Include the model-written everyday and dialect words. Default: `true`."
    type: boolean
  train:
    description: Texts labelled positive, negative or neutral, to train a classifier on.
    type: object
    additionalProperties: false
    required: [path]
    properties:
      path:
        description: A file in any format that `source.path` accepts.
        type: string
        format: path
      text:
        description: "The text column. Default: `text`."
        type: string
      label:
        description: "The label column. Default: `label`."
        type: string
      table:
        description: The table of an SQLite file, or the sheet of a workbook.
        type: string
      encoding:
        description: "The file's encoding. Default: `utf-8`."
        type: string
  classifier:
    description: The `annotations/sentiment.model` of an earlier run, instead of `train`.
    type: string
    format: path
