"""The study file: its tables, how it is read and crossed, and what may change once data exist."""
