description: >-
  Maps topic names to 2 or more words, as in `Oil prices: [oil, crude, barrel]`. A name is assigned
  only if exactly one topic has all its words in topics.csv.
type: object
default: {}
propertyNames: {type: string, minLength: 1, maxLength: 200}
additionalProperties:
  type: array
  items: {type: string, minLength: 1}
  minItems: 2
  uniqueItems: true
