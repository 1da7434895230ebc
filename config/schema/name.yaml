description: >-
  The run's directory under `results/`: letters, digits, `_`, `-` and `.`. Default: the name of the
  source's file, directory or database.
type: string
pattern: '^\w[\w.-]*\Z'
maxLength: 100
