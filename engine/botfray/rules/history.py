"""What has happened in a match, as a linked list, so that clones share their past."""

from typing import Any


class History:
    """One entry, with who may see it and a link to all before it. It never changes."""

    def __init__(self, entry: Any, audience: int, earlier: "History | None") -> None:
        self.entry = entry
        self.audience = audience
        self.earlier = earlier
        self.length: int = 1 if earlier is None else earlier.length + 1

    def since(self, mark: int) -> list[tuple[Any, int]]:
        """Returns (entry, audience) for all but the first `mark`, in order."""
        found: list[tuple[Any, int]] = []
        link: History | None = self
        while link is not None and link.length > mark:
            found.append((link.entry, link.audience))
            link = link.earlier
        found.reverse()
        return found

    def __reduce__(self) -> tuple[Any, ...]:
        # Flat, since pickle would go down a level of recursion for each link.
        return _linked, (self.since(0),)


def _linked(entries: list[tuple[Any, int]]) -> History | None:
    history = None
    for entry, audience in entries:
        history = History(entry, audience, history)
    return history
