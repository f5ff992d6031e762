"""One adapter for each container. Nothing outside this package asks which library holds the data."""
