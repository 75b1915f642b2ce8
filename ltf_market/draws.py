"""Random numbers as a function of what they are for, so that no draw depends on the order of work."""

import hashlib
import random
from statistics import NormalDist


def seed_for(*purpose: object) -> int:
    digest = hashlib.sha256("/".join(map(str, purpose)).encode()).digest()
    return int.from_bytes(digest[:8], "big")


def normal_draws(count: int, sd: float, *purpose: object) -> tuple[float, ...]:
    if sd == 0:
        return (0.0,) * count
    # Of the standard generator's methods, only random() is promised to repeat across Python versions.
    uniform = random.Random(seed_for(*purpose)).random
    quantile = NormalDist(0, sd).inv_cdf
    return tuple([quantile(uniform() or 0.5) for _ in range(count)])


def shuffled(count: int, *purpose: object) -> list[int]:
    """The numbers 0 to count - 1 in a random order."""
    uniform = random.Random(seed_for(*purpose)).random
    return sorted(range(count), key=lambda _: uniform())


def purposes(count: int, *purpose: object) -> list[tuple[object, ...]]:
    """Purposes for independent draws of one kind. The first is the same however many follow."""
    return [purpose, *((*purpose, place) for place in range(2, count + 1))]
