"""Bounds the length of a match, in the turns that earn the clock's increment."""

from collections.abc import Iterable, Sequence

from botfray.games.tag_raid.data.cards import Card, Profile
from botfray.games.tag_raid.data.catalogue import Catalogue, catalogue_of
from botfray.games.tag_raid.data.pack import EVENTS_IN_A_MATCH
from botfray.games.tag_raid.data.sheets import sheet_for
from botfray.games.tag_raid.data.vocabulary import Effect
from botfray.games.tag_raid.modes import Mode, mode_of
from botfray.games.tag_raid.rules.rounds import LAST_ROUND
from botfray.rules.setup import Setup


def most_turns(setup: Setup) -> int:
    """Returns the most Turns and Orders that one seat can have.

    It allows for every card that gives Orders, and for the best Tool at every search.
    """
    catalogue, mode = catalogue_of(setup), mode_of(setup)
    crew = _crew(catalogue, mode)

    def orders_from(effects: Sequence[Effect]) -> int:
        # An effect with no subject reaches this seat, whichever seat sets it off.
        reach = {"subject": 1, "all": len(crew) * setup.seats}
        return sum(amount * reach.get(who, setup.seats) for who, amount in _extra_orders(effects))

    find = max((orders_from(tool.effects) for tool in catalogue.tools.values()), default=0)
    searches = len(catalogue.boards[setup.seats].containers)
    total = LAST_ROUND
    for place, profiles in enumerate(crew):
        sheets = [sheet_for(catalogue, each.id, (), (), place == 0) for each in profiles]
        cards: list[Card] = _lead_cards(catalogue, mode) if place == 0 else []
        total += LAST_ROUND * max(sheet.orders for sheet in sheets)
        if profiles[0].kind in ("tag", "prospector"):
            total += LAST_ROUND * searches * find
            cards += catalogue.tools.values()
        skills = {skill for profile in profiles for skill in profile.skills}
        skills |= {card.skill for card in cards if card.skill}
        for skill in (catalogue.skills[each] for each in skills):
            uses = skill.uses * (LAST_ROUND if skill.per == "round" else 1)
            total += uses * orders_from(skill.effects)
    return total + (_orders_from_events(catalogue, len(crew)) if mode.events else 0)


def _crew(catalogue: Catalogue, mode: Mode) -> list[list[Profile]]:
    """Lists the profiles that each Miner of a seat could have, the lead Miner first."""
    crew = catalogue.pack.crew
    leads = {"tag": [crew.tag], "prospector": [crew.prospector], "n4": list(catalogue.two_sided)}
    choices = [leads[mode.lead]] + [[crew.prospector]] * mode.escort
    choices += [list(crew.companions)] * mode.companions
    return [[catalogue.profiles[profile] for profile in choice] for choice in choices]


def _lead_cards(catalogue: Catalogue, mode: Mode) -> list[Card]:
    pack = catalogue.pack
    return [
        *(() if mode.lead == "n4" else pack.corporations),
        *(pack.market if mode.market else ()),
    ]


def _orders_from_events(catalogue: Catalogue, miners: int) -> int:
    gifts = [
        sum(amount * (miners if who == "all" else 1) for who, amount in _extra_orders(each.effects))
        for each in catalogue.events.values()
    ]
    return sum(sorted(gifts)[-EVENTS_IN_A_MATCH:])


def _extra_orders(effects: Sequence[Effect]) -> Iterable[tuple[str, int]]:
    return [(effect.who, effect.amount) for effect in effects if effect.do == "order"]
