"""Numbers in plain words."""

from collections.abc import Iterable


def counted(count: int, noun: str) -> str:
    """Such as `1 page` or `1,200 pages`."""
    return f"{count:,} {noun}" + "s" * (count != 1)


def listed(values: Iterable[tuple[str, float]]) -> str | None:
    """Such as `paper: 0.90; parchment: 0.10`; None for no values."""
    return "; ".join(f"{name}: {value:.2f}" for name, value in values) or None
