"""The layers of oTree's server."""

from otree import middleware


def replace_outermost(layer: type) -> None:
    """`layer` must take the lock and commit. oTree's layer that times requests goes: it costs a task each."""
    middleware.CommitTransactionMiddleware = layer
    middleware.PerfMiddleware = lambda app: app
