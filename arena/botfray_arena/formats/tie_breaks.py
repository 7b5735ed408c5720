"""Tie-breaks, as FIDE's regulations of September 2023 (C.07) define them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate

from botfray_arena.formats.rules import TieBreak


@dataclass(frozen=True)
class Encounter:
    """One line of an entrant's card. A round that it did not play has no opponent."""

    points: float
    opponent: int | None = None
    stayed_away: bool = False  # it forfeited or had withdrawn, as against being given a bye


Cards = Mapping[int, Sequence[Encounter]]


def card_values(tie_break: TieBreak, cards: Cards) -> dict[int, float]:
    """For the tie-breaks that need only the cards: all but head to head."""
    adjusted = {entrant: _adjusted_score(card) for entrant, card in cards.items()}
    return {entrant: _value(tie_break, card, adjusted) for entrant, card in cards.items()}


def _adjusted_score(card: Sequence[Encounter]) -> float:
    """What an entrant is worth to its opponents: rounds after it left for good count as draws."""
    came = [number for number, each in enumerate(card, 1) if not each.stayed_away]
    stayed = max(came, default=0)
    return sum(each.points for each in card[:stayed]) + (len(card) - stayed) / 2


def _value(tie_break: TieBreak, card: Sequence[Encounter], adjusted: Mapping[int, float]) -> float:
    if tie_break == TieBreak.WINS:
        return sum(each.points == 1 for each in card)
    if tie_break == TieBreak.PROGRESSIVE:
        return sum(accumulate(each.points for each in card))
    # An unplayed round is taken as played against someone who ends on the entrant's own score.
    own = sum(each.points for each in card)
    strengths = [own if each.opponent is None else adjusted[each.opponent] for each in card]
    terms = strengths
    if tie_break in (TieBreak.SONNEBORN_BERGER, TieBreak.SONNEBORN_BERGER_CUT_1):
        terms = [strength * each.points for strength, each in zip(strengths, card, strict=True)]
    if not card or tie_break in (TieBreak.BUCHHOLZ, TieBreak.SONNEBORN_BERGER):
        return sum(terms)
    # The weakest opponent is cut, unless a round that the entrant stayed away from is worth more.
    _, weakest = min(zip(strengths, terms, strict=True))
    missed = [term for term, each in zip(terms, card, strict=True) if each.stayed_away]
    return sum(terms) - max(weakest, min(missed, default=0))
