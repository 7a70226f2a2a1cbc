"""Shares and their uncertainty. Every interval is 95%."""

from math import sqrt

Z = 1.959964


def interval(hits: float, total: float) -> tuple[float, float]:
    """Wilson's interval for a share."""
    if total <= 0:
        return 0.0, 1.0
    middle = (hits + Z * Z / 2) / (total + Z * Z)
    half = Z * sqrt(hits * (total - hits) / total + Z * Z / 4) / (total + Z * Z)
    return max(0.0, middle - half), min(1.0, middle + half)


def corrected_share(
    anti: float,
    total: float,
    false_anti: float,
    anti_recall: float,
    checked: tuple[float, float] | None = None,
) -> tuple[float, float, float]:
    """The anti share corrected for the gate's errors (Rogan and Gladen), with its interval.

    `checked` is how many other and anti posts the two rates were measured on. With it, the interval
    includes their own uncertainty, which on a large stream is most of it.
    """
    if total <= 0 or anti_recall <= false_anti:
        return 0.0, 0.0, 1.0

    def undo(share: float) -> float:
        return (share - false_anti) / (anti_recall - false_anti)

    def clip(share: float) -> float:
        return min(1.0, max(0.0, share))

    estimate = undo(anti / total)
    low, high = (undo(end) for end in interval(anti, total))
    variance = 0.0
    if checked:
        variance = (1 - clip(estimate)) ** 2 * false_anti * (1 - false_anti) / checked[0]
        variance += clip(estimate) ** 2 * anti_recall * (1 - anti_recall) / checked[1]
        variance *= (Z / (anti_recall - false_anti)) ** 2
    below, above = (sqrt((end - estimate) ** 2 + variance) for end in (low, high))
    return clip(estimate), clip(estimate - below), clip(estimate + above)
