"""Support for the Snakemake workflow: configuration, provenance, locking and job setup."""
