description: >-
  [Formulas](../user-guide/statistics.md#effects) over `language`, `date` and the kept columns, such
  as `outlet * bs(date, df=4)`. Each topic's prevalence is regressed on each.
type: array
items: {type: string, minLength: 1, maxLength: 500}
uniqueItems: true
default: []
