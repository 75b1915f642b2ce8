"""A market in which demand rises for good, and only some seats hear of it beforehand."""

from pydantic import Field

from ltflab import Law, Past, Story


class PrivateNews(Law):
    insiders: int = Field(2, ge=0)
    rise_in: int = Field(25, ge=4)

    def fundamental_in(self, period: int) -> float:
        return 55.0 if period < self.rise_in else 75.0

    def equation(self, mean: float, fundamental: float) -> float:
        return fundamental + 0.8 * (mean - fundamental)

    def news(self, seat: int, past: Past) -> str | None:
        if seat <= self.insiders and self.rise_in - 3 <= past.period <= self.rise_in:
            return f"From period {self.rise_in} on, a large new buyer will add to demand."
        return None

    def story(self) -> Story:
        # Names in braces bring in the built-in story, in the study's language.
        return Story(
            client="{stories.traders.client}",
            role="{stories.traders.role}",
            market="{stories.traders.market} Conditions in the market may also change during the experiment.",
        )
