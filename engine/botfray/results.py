"""Puts a match's result into words and points, in the same way for the commands and the site."""

from collections.abc import Sequence

from botfray import registry
from botfray.rules.game import Ending
from botfray.rules.outcome import FORFEIT, RESIGNATION

_LEAVING = (
    Ending(FORFEIT, won="by forfeit", drawn="as every side forfeited"),
    Ending(RESIGNATION, won="by resignation", drawn="as every side resigned"),
)


def share_of_points(ranks: Sequence[int], sides: Sequence[int], seat: int) -> float:
    """Returns the share of the other sides that this seat's side beat. A tie counts as half."""
    others = [
        rank for side, rank in dict(zip(sides, ranks, strict=True)).items() if side != sides[seat]
    ]
    return sum((ranks[seat] < rank) + (ranks[seat] == rank) / 2 for rank in others) / len(others)


def ending_of(game_id: str, reason: str) -> Ending | None:
    """Returns the words for a reason, if it is a common one or the installed game has them."""
    game = registry.find(game_id) if game_id else None
    known = (*(game.endings if game else ()), *_LEAVING)
    return next((ending for ending in known if ending.reason == reason), None)


def headline(
    names: Sequence[str],
    sides: Sequence[int],
    ranks: Sequence[int],
    reason: str,
    *,
    game: str = "",
    scores: Sequence[int] = (),
) -> str:
    """Returns who won and why, such as "greedy wins by destroying the last enemy Command".

    Without the game's own words for the reason, it gives the reason as it is, in brackets.
    """
    first = [seat for seat, rank in enumerate(ranks) if rank == 1]
    # A name that stands on several sides does not say which of them won.
    holders = [name for name, _ in set(zip(names, sides, strict=True))]
    names = [
        f"{n} in seat {sides[at]}" if holders.count(n) > 1 else n for at, n in enumerate(names)
    ]
    winners = list(dict.fromkeys(names[seat] for seat in first))
    is_shared = len({sides[seat] for seat in first}) > 1
    if len(first) == len(ranks):
        verdict = "Draw"
    elif is_shared:
        verdict = f"{' and '.join(names[seat] for seat in first)} share first place"
    else:
        verdict = f"{' and '.join(winners)} {'wins' if len(winners) == 1 else 'win'}"
    if ending := ending_of(game, reason):
        best = _best_scores(ending, sides, ranks, scores)
        words = ending.drawn if is_shared else ending.won
        if not is_shared and len(best) == 2 and best[0] == best[1]:
            words = ending.tie_break or words
        if words and (len(best) == 2 or "{score}" not in words):
            score = "\u2013".join(map(str, best))
            return f"{verdict} {words.replace('{score}', score)}"
    return f"{verdict} ({reason.replace('_', ' ').replace('-', ' ')})"


def _best_scores(
    ending: Ending, sides: Sequence[int], ranks: Sequence[int], scores: Sequence[int]
) -> list[int]:
    """Returns the scores of the two sides that ranked highest."""
    if len(scores) != len(sides):
        return []
    totals: dict[int, int] = {}
    for seat in sorted(range(len(sides)), key=lambda seat: ranks[seat]):
        earlier = totals.get(sides[seat], 0) if ending.adds_partners else 0
        totals[sides[seat]] = earlier + scores[seat]
    return list(totals.values())[:2]
