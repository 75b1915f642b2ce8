"""A market in which demand depends on forecasts of both this period's price and a later one."""

from collections.abc import Mapping

from pydantic import Field

from ltflab import Economy, Past, Payoff, Poll, Story, Variable


class TwoHorizons(Economy):
    long_run_weight: float = Field(0.3, gt=0, lt=1)

    def variables(self) -> list[Variable]:
        return [
            Variable("short_run", series="price", first_high=100),
            # Errors five periods ahead are larger, so this payoff forgives more.
            Variable("long_run", series="price", horizon=5, first_high=100, payoff=Payoff(zero_at=14)),
        ]

    def outcome(
        self, forecasts: Mapping[str, Poll], past: Past, shocks: Mapping[str, float]
    ) -> dict[str, float]:
        weight = self.long_run_weight
        expected = (1 - weight) * forecasts["short_run"].mean + weight * forecasts["long_run"].mean
        return {"price": max(20 / 21 * (expected + 3) + shocks["price"], 0.01)}

    def story(self) -> Story:
        return Story(
            client="trader",
            role="You advise a trader who buys a product to sell it again, some soon and some later.",
            market="The higher the prices that traders are told to expect, the more they demand, and the "
            "higher the price is now. Small traders make it vary a little.",
        )
