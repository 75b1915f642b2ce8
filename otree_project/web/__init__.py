"""The way of a request to a page or to one of our own routes."""
