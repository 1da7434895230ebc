description: >-
  Megabytes of memory that one job may use. If the posts need more, the models are fitted to
  [a sample](../user-guide/cluster.md#samples), and every post is then assigned by shard.
type: number
exclusiveMinimum: 0
default: 8000
