"""Step 3: intervals, tests and verdicts, with one value per market."""
