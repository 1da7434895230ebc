"""A model's results in the formats of other tools."""
