description: Corrections to entity linking.
type: object
default: {}
additionalProperties: false
properties:
  aliases:
    description: >-
      A table with the columns `name`, `entity` and `type`, whose rows merge, separate, retype or
      drop names.
    type: string
    format: path
