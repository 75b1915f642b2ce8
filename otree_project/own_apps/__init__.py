"""A lab's own oTree apps, before and after the market."""
