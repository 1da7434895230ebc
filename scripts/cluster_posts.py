"""Assign each post to one of K clusters, by the consensus of the seeds."""

from siyaq.evaluate.post_clusters import cluster_posts
from siyaq.pipeline.job import job_context

with job_context(snakemake.log[0]):
    cluster_posts(snakemake.input, snakemake.output[0])
