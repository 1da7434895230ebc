description: >-
  A copy of an earlier run's `model`. The run keeps its topics, ids and curation, and adds topics only
  for new subjects. `models`, `topics` and the samplers' settings then have no effect.
type: string
format: path
