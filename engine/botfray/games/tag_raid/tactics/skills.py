"""What the Skill on a card is worth."""

from botfray.games.tag_raid.data.cards import Skill
from botfray.games.tag_raid.data.sheets import sheet_for
from botfray.games.tag_raid.data.vocabulary import Effect
from botfray.games.tag_raid.grid.cells import hexagon_distance
from botfray.games.tag_raid.position.raid import Raid
from botfray.games.tag_raid.position.units import Unit
from botfray.games.tag_raid.rules.two_sided import other_side
from botfray.games.tag_raid.tactics.worth import sheet_worth

_RICH = 4  # units in the Cargo Zone, from which a death costs enough to plan for


def skill_worth(raid: Raid, miner: Unit, skill: Skill, cell: int) -> float:
    worth = sum(_effect_worth(raid, miner, effect, cell) for effect in skill.effects)
    return worth * (miner.sheet.will / 20 if skill.roll else 1)


def _effect_worth(raid: Raid, miner: Unit, effect: Effect, cell: int) -> float:
    is_rich = raid.cargo[miner.seat].total >= _RICH
    match effect.do:
        case "teseum" | "bezoar":
            return effect.amount
        case "order":
            return 0.45 * effect.amount
        case "heal":
            return 0.5 * effect.amount
        case "store":
            return 0.2 * effect.amount * is_rich
        case "load":
            return 0.3 if is_rich and raid.round < 4 else -1
        case "unload":
            return miner.carried.total
        case "deploy":
            away = min([hexagon_distance(cell, point) for point in raid.extraction_points] or [0])
            return 0.9 - 0.5 * away
        case "flip":
            side = other_side(raid, miner)
            assert side is not None
            flipped = sheet_for(raid.catalogue, side.id, miner.tools, raid.events_in_force, True)
            return 2 * (sheet_worth(flipped) - sheet_worth(miner.sheet))
    return 0.2
