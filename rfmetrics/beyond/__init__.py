"""Metrics that the R packages lack, in the shape of yardstick's."""
