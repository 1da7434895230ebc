"""Assigning each post of a run to a consensus cluster."""

from collections.abc import Sequence

from siyaq.evaluate.clustering import consensus
from siyaq.io.files import StrPath
from siyaq.outputs.clusters import write_clusters
from siyaq.outputs.doc_topics import DocTopicsReader


def cluster_posts(doc_topics_paths: Sequence[StrPath], output_path: StrPath) -> None:
    """Write the consensus of the seeds whose doc_topics.parquet files are given."""
    readers = [DocTopicsReader(path) for path in doc_topics_paths]
    is_modelled = readers[0].read_modelled_mask()
    if len(readers) == 1:  # needs no matrix of all proportions
        clusters = readers[0].read_main_topics()[0][is_modelled]
    else:
        proportions = [reader.read_proportions()[1] for reader in readers]
        clusters = consensus(proportions, readers[0].topic_count)
    write_clusters(output_path, readers[0].read_ids(), is_modelled, clusters)
