"""The results in sentences. Each rests on rows of a table, and none computes a test of its own."""
