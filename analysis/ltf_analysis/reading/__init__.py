"""Step 1: any results folder or table as one checked long table."""
