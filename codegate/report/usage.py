"""`status --usage`: requests, tokens and money, by day and model."""

from collections.abc import Iterable, Mapping, Sequence

from codegate.config.schema import Price
from codegate.core.spending import CACHE_WRITE_PREMIUM, Spent
from codegate.core.text import one_line
from codegate.report.i18n import Translator
from codegate.report.terminal.screen import Screen, cells, fit_width
from codegate.store.ledger import LedgerLine

_COUNTS = ("requests", "unanswered", "input_tokens", "cached_tokens", "cache_write_tokens", "output_tokens")
_WIDEST_MODEL = 60


class DailyUsage(Spent, kw_only=True):
    day: str
    provider: str
    model: str


def by_day(lines: Iterable[LedgerLine], prices: Mapping[str, Price]) -> list[DailyUsage]:
    """Newest first. What the provider has reported counts before the config's prices."""
    days: dict[tuple[str, str, str], DailyUsage] = {}
    for line in lines:
        empty = DailyUsage(requests=0, day=line.day, provider=line.provider, model=line.model)
        _add(days.setdefault((line.day, line.provider, line.model), empty), line.spent, prices.get(line.model))
    return sorted(days.values(), key=lambda one: one.day, reverse=True)


def total(days: Iterable[DailyUsage]) -> Spent:
    whole = Spent(requests=0)
    for day in days:
        _add(whole, day, None)
    return whole


def draw_usage(screen: Screen, days: Sequence[DailyUsage], t: Translator) -> None:
    if not days:
        screen.say((t("No request has been made to a model for this repository."), ""))
        return
    whole = total(days)
    rows = [[t("Day"), t("Model"), t("Requests"), t("Tokens in"), t("Cached"), t("Tokens out"), t("Cost")]]
    for one in days:
        rows.append([one_line(one.day), fit_width(one_line(one.model), _WIDEST_MODEL), *_figures(one, t)])
    rows.append([t("Total"), "", *_figures(whole, t)])
    widths = [max(map(cells, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        gaps = [" " * (width - cells(cell)) for cell, width in zip(row, widths, strict=True)]
        padded = [cell + gaps[index] if index < 2 else gaps[index] + cell for index, cell in enumerate(row)]
        screen.row(("  ".join(padded), "bold" if row is rows[0] or row is rows[-1] else ""))
    if any(one.cost is None for one in days):
        screen.say((t("A model has a cost only if its provider reports one, or `prices` has its name."), "dim"))
    if n := whole.unanswered:
        screen.say((t("Requests that were given up, and whose tokens are not known: {n}", n=t.number(n)), "dim"))


def _figures(spent: Spent, t: Translator) -> list[str]:
    counts = (spent.requests, spent.input_tokens, spent.cached_tokens, spent.output_tokens)
    return [*map(t.number, counts), "-" if spent.cost is None else f"${t.number(spent.cost, 4)}"]


def _add(sum: Spent, spent: Spent, price: Price | None) -> None:
    for name in _COUNTS:
        setattr(sum, name, getattr(sum, name) + getattr(spent, name))
    cost = _cost(spent, price) if spent.cost is None and price else spent.cost
    if cost is not None:
        sum.cost = round((sum.cost or 0) + cost, 9)


def _cost(spent: Spent, price: Price) -> float:
    read = price.input if price.cached_input is None else price.cached_input
    write = price.input * (1 + CACHE_WRITE_PREMIUM) if price.cache_write is None else price.cache_write
    plain = max(0, spent.input_tokens - spent.cached_tokens - spent.cache_write_tokens)
    cache = spent.cached_tokens * read + spent.cache_write_tokens * write
    return (plain * price.input + cache + spent.output_tokens * price.output) / 1e6
