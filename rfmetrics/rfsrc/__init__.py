"""randomForestSRC's ``get.*`` functions."""

PACKAGE = "randomForestSRC"
