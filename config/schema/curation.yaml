description: >-
  Edits to the selected model's topics, which need no retraining: a block with the keys below, or the
  path of a YAML file with them, as the report saves it.
type: [object, string]
format: path
default: {}
additionalProperties: false
properties:
  model:
    description: >-
      The `model_id` in selection.json of the model that the topic ids belong to. By default, the
      model that an entry was first applied to.
    type: string
  names:
    description: "A name for each of some topic ids, as in `{3: Syria}`."
    type: object
  merge:
    description: Groups of topic ids, as in `[[3, 7, 42]]`. Each becomes one topic with its first id.
    type: array
  drop:
    description: The ids of topics to remove. Their posts have no topic.
    type: array
  hide_words:
    description: Words to omit from titles and lists of words, in any case, inflection or spelling.
    type: array
