"""Full-text search of all posts, across languages."""
