description: >-
  Lists of words that bias topics, such as `[[oil, نفط, 石油], [match, goal]]`. The first list applies
  to topic 0, the second to topic 1, and so on.
type: array
items:
  type: array
  minItems: 1
  items: {type: string}
