"""Negative feedback (Heemeijer et al. 2009): price = 20/21 (123 - mean forecast) + shock."""

from ltf_market.law import Law, Story

IMPORTERS = Story("{stories.importers.client}", "{stories.importers.role}", "{stories.importers.market}")


class Negative(Law):
    def equation(self, mean: float, fundamental: float) -> float:
        return 20 / 21 * (123 - mean)

    def story(self) -> Story:
        return IMPORTERS
