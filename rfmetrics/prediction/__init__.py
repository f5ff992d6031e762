"""Running the forests that R grew. It uses the metrics; they do not need it."""
