"""Reading a live database. Nothing here imports oTree, so it also works when no server runs."""
