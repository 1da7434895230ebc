description: Vocabulary pruning by document frequency, over each language's distinct posts.
type: object
additionalProperties: false
default: {}
properties:
  min_posts:
    description: >-
      Minimum number of posts that contain a word. Default: 1 below 200 posts, 2 for 1,000, 4 for
      10,000 and 13 for 1 million.
    type: integer
    minimum: 1
  max_share:
    description: >-
      Maximum fraction of posts that contain a word. Default: 0.6, or 1 in a tiny corpus.
    type: number
    exclusiveMinimum: 0
    maximum: 1
  max_words:
    description: >-
      Maximum vocabulary size per language, keeping the highest document frequencies. Default:
      100,000.
    type: integer
    minimum: 1
