"""General helpers that know nothing of posts, models or files."""
