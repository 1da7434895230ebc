description: >-
  Maximum megabytes of documents.parquet that one job tokenizes or annotates. A larger input is
  split into [shards](../user-guide/cluster.md#shards). The results do not depend on this value.
type: number
exclusiveMinimum: 0
default: 64
