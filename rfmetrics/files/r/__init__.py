"""What R's ``saveRDS()`` and ``save()`` write: bytes to nodes in `parser`, and nodes to values in `convert`.

Written from "Serialization Formats" in the manual R Internals, and from files that R wrote.
"""
