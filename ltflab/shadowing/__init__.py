"""`shadow`: bots forecast on the histories of recorded seats."""
