"""R's semantics, written once. No metric lives here."""
