"""The HTML report: `page.write_report` writes a run's results as one offline file."""
