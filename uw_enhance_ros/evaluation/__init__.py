"""Comparing enhancers with each other and with the raw image: scores, verdicts and the report."""
