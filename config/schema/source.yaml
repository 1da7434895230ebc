description: The [source of the posts](../user-guide/sources.md). Without it, the demo runs.
type: object
additionalProperties: false
properties:
  path:
    description: >-
      A `.csv`, `.tsv`, `.json`, `.jsonl` or `.txt` file (each also `.gz` or `.zst`), a
      [platform's export](../user-guide/platforms.md), a `.parquet`, `.xlsx` or `.sqlite` file, or a
      directory of `.txt` files or Parquet parts. A glob pattern or a list names several files.
    type: [string, array]
    format: path
    minLength: 1
    minItems: 1
    items: {type: string, format: path, minLength: 1}
  url:
    description: >-
      A database URL, such as `mysql+pymysql://reader@db.example.org/wisdom` or
      `postgresql://reader@db.example.org/wisdom`, instead of `path`. The password is read only from
      the environment variable `SIYAQ_DB_PASSWORD`.
    type: string
  format:
    description: >-
      The file format, which is then read as a plain table, or the platform that exported the file.
      `lines` is one text per line, and `mallet` is `name label text`. Default: inferred from the
      extension and the fields.
    enum: [csv, tsv, json, jsonl, lines, mallet, parquet, xlsx, sqlite, x, telegram, facebook,
      instagram, reddit, mastodon, bluesky, youtube, weibo, whatsapp, qualtrics]
  table:
    description: >-
      The database's table, the workbook's sheet, or the dotted path of a JSON document's array.
      Default: the only one, or `posts`.
    type: string
  query:
    description: A `SELECT` statement, instead of `table`.
    type: string
  text:
    description: >-
      The text column. Any column may be a dotted path to a nested field, such as `post.body`.
      Default: `text`, or `all_text` in a database.
    type: string
  id:
    description: >-
      The id column. Default: `id`, else the primary key, the path within a directory, or the row
      number from 1.
    type: [string, "null"]
  language:
    description: "The language column. Without one, languages are identified. Default: `language`."
    type: [string, "null"]
  date:
    description: "The date column. Default: `date`."
    type: [string, "null"]
  label:
    description: "The column of known classes, used only for evaluation. Default: `label`."
    type: [string, "null"]
  pair:
    description: >-
      The column that identifies translations of each other, used only for evaluation. Default:
      `pair`.
    type: [string, "null"]
  author:
    description: "The author column. Default: that of a platform's export, and otherwise none."
    type: [string, "null"]
  keep:
    description: Additional columns to copy to the results.
    type: array
    items: {type: string}
    uniqueItems: true
  encoding:
    description: "A text file's encoding, such as `cp1256`, `gbk` or `utf-16`. Default: `utf-8`."
    type: string
  date_order:
    description: >-
      How to parse an ambiguous date such as `05/03/2024`. Default: inferred from the column's other
      dates.
    enum: [day-first, month-first, year-first]
  tokenized:
    description: The text is already space-separated tokens, and is not segmented again.
    type: boolean
    default: false
  stopwords:
    description: Maps each of the database's stop word tables to its column.
    type: object
    additionalProperties: {type: string}
