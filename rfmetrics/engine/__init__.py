"""The record of each metric, and the one way from a call to its result."""
