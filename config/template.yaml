# Run with: siyaq run --configfile siyaq.yaml
# Relative paths are resolved against the working directory. docs/reference/config.md lists every setting.

# name: election            # the results go to results/election/. Default: the source's name

source:
  path: posts.csv           # .csv .tsv .jsonl .txt (each also .gz), .parquet, .xlsx, .sqlite, or a directory of .txt
  # url: mysql+pymysql://reader@db.example.org/wisdom   # instead of path; the password is read from SIYAQ_DB_PASSWORD
  # table: posts            # a database's table or a workbook's sheet

  # Each of these defaults to the column of that name, in any letter case, if there is one.
  # text: text
  # id: id                  # without it, rows are numbered from 1
  # language: language      # without it, languages are identified
  # date: date              # for topics over time
  # label: label            # known classes, used only for evaluation

  # keep: [source, author]  # additional columns, to compare topics by
  # encoding: utf-8         # or cp1256, gbk, ...
  # date_order: day-first   # only if every date in the column is ambiguous, like 05/03/2024

# timezone: Asia/Riyadh     # for dates with no UTC offset, and for trends. Default: UTC

topics: auto                # or a number; of several, such as [10, 20, 50], the run recommends one
seeds: [1]                  # several, such as [1, 2, 3], show how stable the topics of a sampled model are
# effects: ["source + bs(date, df=4)"]   # regressions of the topics on kept columns
# curation: curation.yaml   # names, merges and drops, as the report saves them
# base_model: january.model # keep an earlier model's topics, and add any new ones
# models: [lda]             # mixture, lda, tree, concept, seq, coi, cox. Default: mixture, if topics is auto
