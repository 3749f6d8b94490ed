"""What requests to a model have used, in tokens and in money."""

from codegate.core.review import Record

# As shares of the price of plain input, at Anthropic and at OpenAI.
CACHE_WRITE_PREMIUM, CACHE_READ_SAVING = 0.25, 0.9


class Spent(Record, kw_only=True):
    requests: int = 1
    unanswered: int = 0  # Requests that were given up. A service may bill them, and does not say how much.
    input_tokens: int = 0  # With the next two.
    cached_tokens: int = 0
    cache_write_tokens: int = 0
    output_tokens: int = 0
    cost: float | None = None  # In US dollars, if the provider says.


def dollars(reported: object) -> float | None:
    """A review can do without a provider's figure, so one of another form is left out."""
    return float(reported) if isinstance(reported, int | float) and reported >= 0 else None
