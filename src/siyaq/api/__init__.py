"""The scikit-learn estimator over raw texts, which runs the workflow's steps in memory."""
