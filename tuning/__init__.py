"""Metrics, significance and weight optimisation. Internal."""
