"""Reading posts from files and databases."""
