"""A table is described once, in `table`, and rendered by `terminal`, `html` and `latex`."""
