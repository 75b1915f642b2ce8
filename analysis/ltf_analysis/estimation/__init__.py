"""Step 2: each seat's forecasting rule, and each market's measures."""
