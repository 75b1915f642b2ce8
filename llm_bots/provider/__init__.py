"""Reaching a model's server: requests, responses, rate limits and money."""
