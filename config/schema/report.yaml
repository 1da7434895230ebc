description: What report.html holds.
type: object
additionalProperties: false
default: {}
properties:
  private:
    description: >-
      For a report or spreadsheets that will be passed on: omit the posts' texts, ids, quotations, labels and kept
      columns, the run's name, word lists, rare words and people's names. The pyLDAvis and MALLET exports are not written.
    type: boolean
    default: false
  annotations:
    description: Show sentiment, names and quotations. If false, the report needs no `annotate` step, unless it is private.
    type: boolean
    default: true
