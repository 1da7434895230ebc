description: The random seeds. Each trains a model; several show how stable the topics are.
type: array
items: {type: integer, minimum: 0, maximum: 4294967295}
minItems: 1
uniqueItems: true
default: [1]
