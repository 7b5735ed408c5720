"""Works out a unit's attributes, weapons and Skills from its profile, cards and the Events."""

from functools import lru_cache
from typing import Final

from mypy_extensions import mypyc_attr

from botfray.games.tag_raid.data.catalogue import Catalogue

_TAG_ORDERS: Final = 2


@mypyc_attr(serializable=True)
class Sheet:
    """A unit's card with every modifier added in. It never changes, so clones share it."""

    def __init__(
        self,
        catalogue: Catalogue,
        profile_id: str,
        card_ids: tuple[str, ...],
        event_ids: tuple[str, ...],
        is_tag: bool,
    ) -> None:
        profile = catalogue.profiles[profile_id]
        cards = [catalogue.cards[card] for card in card_ids if card]
        modifiers = [card.modifiers for card in cards]
        modifiers += [catalogue.events[event].modifiers for event in event_ids]
        pace = sum([each.move for each in modifiers])
        self.move = (max(0, profile.move[0] + pace), max(0, profile.move[1] + pace))
        self.close = profile.close + sum([each.close for each in modifiers])
        self.ranged = profile.ranged + sum([each.ranged for each in modifiers])
        self.evade = profile.evade + sum([each.evade for each in modifiers])
        self.will = profile.will + sum([each.will for each in modifiers])
        self.armor = max(0, profile.armor + sum([each.armor for each in modifiers]))
        self.wounds = profile.wounds + sum([each.wounds for each in modifiers])
        self.slots = profile.slots + sum([each.slots for each in modifiers])
        self.secured = min(self.slots, profile.secured + sum([each.secured for each in modifiers]))
        self.burst = sum([each.burst for each in modifiers])
        self.ranged_damage = sum([each.ranged_damage for each in modifiers])
        self.close_damage = sum([each.close_damage for each in modifiers])
        self.extraction = sum([each.extraction for each in modifiers])
        self.orders = _TAG_ORDERS if is_tag and profile.kind != "tag" else profile.orders
        self.hackable = profile.hackable or (is_tag and profile.kind != "tag")

        replaced = [
            catalogue.market[each].replaces for each in card_ids if each in catalogue.market
        ]
        weapons = [weapon for weapon in profile.weapons if weapon not in replaced]
        weapons += [card.weapon for card in cards if card.weapon]
        skills = [*profile.skills, *[card.skill for card in cards if card.skill]]
        self.weapons = tuple([catalogue.weapons[weapon] for weapon in dict.fromkeys(weapons)])
        self.skills = tuple([catalogue.skills[skill] for skill in dict.fromkeys(skills)])
        self.traits: frozenset[str] = frozenset(
            [*profile.traits, *[trait for card in cards for trait in card.traits]]
        )
        self.immune: frozenset[str] = frozenset([state for card in cards for state in card.immune])


@lru_cache(maxsize=8192)
def sheet_for(
    catalogue: Catalogue,
    profile_id: str,
    card_ids: tuple[str, ...],
    event_ids: tuple[str, ...],
    is_tag: bool,
) -> Sheet:
    return Sheet(catalogue, profile_id, card_ids, event_ids, is_tag)
