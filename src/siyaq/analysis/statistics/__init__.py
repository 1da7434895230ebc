"""Shares of topics in groups and periods, their differences, and regressions on covariates."""
