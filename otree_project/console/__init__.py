"""What the experimenter sees and does."""
