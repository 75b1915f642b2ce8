"""What the worker that plays the bots asks of the server."""
