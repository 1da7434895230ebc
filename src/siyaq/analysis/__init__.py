"""Analyses of a run's results that the report and the exports share."""
