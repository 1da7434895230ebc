"""The results directory: its paths, and one reader and one writer for each table."""
