"""Refuses work that is too large, before it takes time or memory."""

import os

from .._errors import InvalidArgument, ResourceExhausted

MOST_SCENARIOS = 100_000  # that a server takes


def check_scenarios(count: int) -> None:
    if count > MOST_SCENARIOS:
        raise InvalidArgument(
            f"scenarios: got {count}, expected at most {MOST_SCENARIOS}",
            field="scenarios",
            limit=MOST_SCENARIOS,
            needed=count,
        )


def check_results(rows: int, scenarios: int, each: bool) -> None:
    """There is a row for each group, and with `each` one for each position too."""
    if not hasattr(os, "sysconf"):
        return
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    if (needed := 8 * rows * scenarios) > memory > 0:
        field = "each" if each else "by"
        remedy = "leave out each=True" if each else "use fewer groups"
        raise ResourceExhausted(
            f"{field}: {rows} rows of results by {scenarios} scenarios need "
            f"{needed >> 20} MiB, and this machine has {memory >> 20} MiB; {remedy}, "
            "or value fewer positions at a time",
            field=field,
            limit=memory,
            needed=needed,
        )
