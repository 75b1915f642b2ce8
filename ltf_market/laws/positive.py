"""Positive feedback (Heemeijer et al. 2009): price = 20/21 (mean forecast + 3) + shock."""

from ltf_market.law import Law, Story

TRADERS = Story("{stories.traders.client}", "{stories.traders.role}", "{stories.traders.market}")


class Positive(Law):
    def equation(self, mean: float, fundamental: float) -> float:
        return 20 / 21 * (mean + 3)

    def story(self) -> Story:
        return TRADERS
