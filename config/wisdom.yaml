# A MySQL or MariaDB database in WISDOM's schema. Copy this file, and set the URL.
#   SIYAQ_DB_PASSWORD=... siyaq run --configfile wisdom.yaml
# Add --forcerun extract to read the database again.
name: wisdom
source:
  url: mysql+pymysql://reader@db.example.org/wisdom
  table: posts
  text: all_text            # or full_post
  stopwords: {stopwords: word, items: name}   # each table, with its column
