"""How many markets detect a difference in a measure, by simulation with rule seats."""
