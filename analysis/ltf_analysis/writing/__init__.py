"""Step 4: tables, figures and the report."""
