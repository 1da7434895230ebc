"""File formats and atomic writes, shared by every stage."""
