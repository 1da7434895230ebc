description: How words are [linked across languages](../user-guide/languages.md#links).
type: object
additionalProperties: false
default: {}
properties:
  dictionaries:
    description: Custom dictionaries, with one column per language and one row per meaning.
    type: array
    items: {type: string, format: path}
  builtin:
    description: Also link by the bundled translations, identical spelling and transliteration.
    type: boolean
    default: true
