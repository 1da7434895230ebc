site_name: Siyaq
site_description: Topic models across English, Arabic and Chinese
exclude_docs: |
  *.py
  __pycache__/

theme:
  name: material
  font: false  # no requests to a font server
  features: [navigation.sections, navigation.footer, content.code.copy]

# `mkdocs build --strict` fails on warnings.
validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

markdown_extensions:
  - pymdownx.highlight
  - pymdownx.superfences
  - toc:
      permalink: true
      toc_depth: 3

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [src]
          options:
            docstring_style: google
            filters: ["!^_"]
            heading_level: 3
            members_order: source
            merge_init_into_class: true
            separate_signature: true
            show_root_heading: true
            show_signature_annotations: true
            show_source: false

nav:
  - Getting started:
      - Home: index.md
      - getting-started/installation.md
      - getting-started/first-analysis.md
      - getting-started/other-tools.md
  - User guide:
      - user-guide/study.md
      - user-guide/sources.md
      - user-guide/platforms.md
      - user-guide/databases.md
      - user-guide/dates.md
      - user-guide/text.md
      - user-guide/models.md
      - user-guide/languages.md
      - user-guide/tree.md
      - user-guide/senses.md
      - user-guide/evaluation.md
      - user-guide/curation.md
      - user-guide/statistics.md
      - user-guide/search.md
      - user-guide/sentiment.md
      - user-guide/names.md
      - user-guide/annotation.md
      - user-guide/report.md
      - user-guide/exports.md
      - user-guide/figures.md
      - user-guide/notebooks.md
      - user-guide/python.md
      - user-guide/reruns.md
      - user-guide/cluster.md
  - Methods:
      - methods/mixture.md
      - methods/updates.md
      - methods/statistics.md
      - methods/models.md
      - methods/languages.md
      - methods/tree.md
      - methods/senses.md
      - methods/evaluation.md
  - Reference:
      - reference/api.md
      - reference/cli.md
      - reference/config.md
      - reference/outputs.md
      - reference/formats.md
      - reference/promises.md
      - reference/glossary.md
  - benchmarks.md
  - Development:
      - development/architecture.md
      - development/contributing.md
