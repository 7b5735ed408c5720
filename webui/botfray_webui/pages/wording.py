"""Rewords pydantic's refusals for a form, whose reader sees fields and knows of no types."""

import re

_REWORDINGS = {
    r"Input should be a valid integer.*": "It must be a whole number.",
    r"Input should be a valid date.*": "It must be a date, such as 2027-01-31.",
    r"Input should be greater than or equal to": "It must be at least",
    r"Input should be less than or equal to": "It must be at most",
    r"(Input|String) should": "It must",
}


def plain_reason(reason: str) -> str:
    """Returns the reason why a value was refused, as a sentence to show with its field."""
    for pattern, words in _REWORDINGS.items():
        reason = re.sub(f"^{pattern}", words, reason)
    return reason[:1].upper() + reason[1:]
