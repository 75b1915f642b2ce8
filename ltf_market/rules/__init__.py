"""Seats that follow a fixed forecasting rule."""
