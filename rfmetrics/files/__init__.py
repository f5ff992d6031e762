"""Predictions from files: R's .rds, Parquet and delimited text."""
