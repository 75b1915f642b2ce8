"""The tables of an analysis as a reader sees them, and the words for what they are about."""
