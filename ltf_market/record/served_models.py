"""Whether a provider answered as the model that was asked for."""

import re
from collections import defaultdict
from collections.abc import Iterable

_PACKAGING = re.compile(r"^.*[/\\]|\.gguf$|[:-]latest$|:(free|nitro|floor)$")
_SNAPSHOT = re.compile(r"[-@](\d{4}-\d\d-\d\d|\d{8}|\d{3,4}|\d\d-\d\d)")


def is_another_model(asked: str, served: str) -> bool:
    """A vendor's prefix, or the date of a snapshot where none was asked for, makes no other model."""
    asked, served = (_PACKAGING.sub("", name.strip().lower()) for name in (asked, served))
    if not served or served == asked:
        return False
    return not (served.startswith(asked) and _SNAPSHOT.fullmatch(served, len(asked)))


def served_model_warnings(names: Iterable[tuple[str, str]]) -> list[str]:
    """From pairs of the name asked for and the name served, a sentence on each model that needs one."""
    served_as: defaultdict[str, dict[str, None]] = defaultdict(dict)
    for asked, served in names:
        if served:
            served_as[asked][served] = None
    warnings = []
    for asked, (first, *later) in served_as.items():
        if later:
            warnings.append(
                f"The model behind {asked} changed during the study: it was served as {first} and as "
                f"{' and '.join(later)}. The column served_model tells them apart."
            )
        elif is_another_model(asked, first):
            warnings.append(f"The study asks for {asked}, but the provider answered as {first}.")
    return warnings
