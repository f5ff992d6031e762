"""The R side: values as R calls, R objects as values, and the live session."""
