"""Turns a position between two Orders into the inputs of `master`'s network. All are public."""

from typing import Final

from botfray.games.tag_raid.data.sheets import sheet_for
from botfray.games.tag_raid.grid.cells import NOWHERE, cell_at, distance, hexagon_distance
from botfray.games.tag_raid.planning.atlas import BANDS, FAR, SHORT, Atlas
from botfray.games.tag_raid.planning.kits import NO_PROSPECT, Kit, Prospect, kit_of
from botfray.games.tag_raid.position.beast import Beast
from botfray.games.tag_raid.position.raid import Raid
from botfray.games.tag_raid.position.tasks import Step
from botfray.games.tag_raid.position.units import Unit, lead_of
from botfray.games.tag_raid.rules.movement import allowance
from botfray.games.tag_raid.rules.rounds import LAST_ROUND, WINNING_SCORE

_NEARNESS: Final = [0.85**steps for steps in range(FAR + 1)]
_CENTRE: Final = cell_at(0, 0)
_ALL_BANDS: Final = (1 << BANDS) - 1
_USUAL_VISION: Final = 3  # sides, in a round whose Behavior is yet to be drawn
# The inputs of the parts that a position may lack.
_NO_BEAST: Final = [0.0] * 12
_NO_PLACE: Final = [0.0] * 21
_NO_HUNT: Final = [0.0] * 12
_NO_CREW: Final = [0.0] * 9


def score(raid: Raid, seat: int) -> int:
    cargo, stored = raid.cargo[seat], raid.warehouse[seat]
    return cargo.teseum + cargo.bezoar + stored.teseum + stored.bezoar


def bezoar(raid: Raid, seat: int) -> int:
    return raid.cargo[seat].bezoar + raid.warehouse[seat].bezoar


def orders_left(raid: Raid, seat: int) -> int:
    orders = 0
    for unit in raid.units + raid.waiting if raid.waiting else raid.units:
        if unit.seat == seat:
            orders += unit.orders
    return orders


def is_last_round(raid: Raid) -> bool:
    """Says whether the match would end if the round ended now."""
    for seat in raid.timeline:
        if score(raid, seat) >= WINNING_SCORE:
            return True
    return raid.round == LAST_ROUND or (raid.mode.events and not raid.events.hidden)


def sooner(raid: Raid, seat: int, rival: int) -> int:
    """Returns the one of two seats that spends an Order first."""
    first, second = min(seat, rival), max(seat, rival)
    return second if orders_left(raid, second) and not orders_left(raid, first) else first


class Side:
    """One seat's lead Miner, as it will be at its next Order."""

    def __init__(self, raid: Raid, seat: int) -> None:
        self.miner = miner = raid.unit(lead_of(seat))
        self.score = score(raid, seat)
        self.at_stake = (raid.cargo[seat].teseum + raid.cargo[seat].bezoar) // 2
        self.orders = orders_left(raid, seat)
        # Its next Order is in a new round, when it may extract again and the Events have lapsed.
        self.is_rested = self.orders == 0
        sheet = miner.sheet
        if self.is_rested and raid.events_in_force:
            sheet = sheet_for(raid.catalogue, miner.profile.id, miner.cards + miner.tools, (), True)
        self.kit = kit_of(sheet)
        is_hindered = miner.blocked or miner.slowed
        self.move = allowance(miner, 0) if is_hindered else sheet.move[0]
        self.stride = self.move + (allowance(miner, 1) if is_hindered else sheet.move[1])
        # How far it gets with two Moves, and then the first of its next Order, which may be a rest.
        self.range = self.stride + sheet.move[0]


class Features:
    """The inputs for two seats, in `inputs`. `mover` must be the one that `sooner` returns."""

    def __init__(self, atlas: Atlas, raid: Raid, mover: int, other: int) -> None:
        self._atlas = atlas
        self._raid = raid
        self._threats: list[int] = []  # by colour
        self.inputs: list[float] = []
        first, second = Side(raid, mover), Side(raid, other)
        self._add_race(first, second)
        self._add_beast(first.is_rested)
        self._add_side(first, second)
        self._add_side(second, first)

    def _add(self, value: float) -> None:
        self.inputs.append(value)

    def _flag(self, is_so: bool) -> None:
        self.inputs.append(1.0 if is_so else 0.0)

    def _add_race(self, first: Side, second: Side) -> None:
        raid, mover, other = self._raid, first.miner.seat, second.miner.seat
        lead, tie_break = first.score - second.score, bezoar(raid, mover) - bezoar(raid, other)
        edge = lead + 0.5 * max(-1, min(tie_break, 1))
        is_ending = is_last_round(raid)
        self._add(lead / 4)
        self._add(max(-3, min(tie_break, 3)) / 3)
        self._add(max(-2.0, min(edge, 2.0)) / 2)
        self._flag(is_ending)
        self._add(edge / 4 if is_ending else 0.0)
        self._add(max(-0.5, min(edge, 0.5)) * 2 if is_ending else 0.0)
        self._flag(first.orders == 0)
        self._flag(first.orders == 1)
        self._flag(first.orders > 2)
        self._flag(second.orders > 0)
        self._flag(mover > other)
        self._add(raid.round / 4)
        self._flag(raid.round == 0)
        self._add(2.0 - len(raid.extraction_points))
        self._add(raid.mode.bounty - 1.0)
        self._add(len(raid.timeline) - 2.0)
        third = 0
        for seat in raid.timeline:
            if seat != mover and seat != other:
                third = max(third, score(raid, seat))
        self._add(third / 8)
        is_apart = first.miner.cell == NOWHERE or second.miner.cell == NOWHERE
        cells = 10 if is_apart else distance(first.miner.cell, second.miner.cell)
        self._add(cells / 8)
        self._flag(cells == 1 and second.miner.cell in raid.board.contacts[first.miner.cell])

    def _add_beast(self, is_round_over: bool) -> None:
        raid, beast = self._raid, self._raid.beast
        is_alive = beast is not None and beast.wounds > 0
        self._flag(is_alive)
        self._flag(is_alive and len(raid.tasks) > 0 and raid.tasks[-1].step == Step.PLACE_BEAST)
        self._flag(beast is not None and beast.hole == NOWHERE)
        self._add(beast.wounds / 6 if beast is not None else 0.0)
        self._flag(beast is not None and is_alive and beast.species.movement == "interior")
        if beast is None or not beast.is_present:
            self.inputs.extend(_NO_BEAST)
            return
        threat = damage = 0
        for boost in beast.boosts():
            threat += boost.threat
            damage += boost.damage
        self._threats = [max(0, each + threat) for each in beast.level.threat]
        behavior = None if is_round_over else beast.behavior
        self._flag(True)
        for wounds in range(1, 6):
            self._flag(beast.wounds == wounds)
        self._add((self._threats[0] - 8) / 2)
        self._add(damage / 2)
        self._flag(behavior is None)
        self._flag(behavior is not None and behavior.moves)
        self._flag(behavior is not None and behavior.uses_skill)
        self._add(0.0 if behavior is None else (behavior.vision - _USUAL_VISION) / 3)

    def _add_side(self, side: Side, foe: Side) -> None:
        self._add_status(side)
        self.inputs.extend(side.kit.summary)
        beast = self._raid.present_beast
        if side.miner.cell == NOWHERE:
            self.inputs.extend(_NO_PLACE)
        else:
            self._add_tokens(side)
            self._add_duels(side, foe)
        if beast is None or side.miner.cell == NOWHERE:
            self.inputs.extend(_NO_HUNT)
        else:
            self._add_hunt(side, beast)
        self._add_crew(side, foe)

    def _add_status(self, side: Side) -> None:
        miner = side.miner
        self._add(side.score / 8)
        self._add(max(0, min(side.score, WINNING_SCORE) - 6) / 6)
        for short in range(3):
            self._flag(side.score >= WINNING_SCORE - short)
        self._add(side.at_stake / 4)
        self._flag(miner.cell == NOWHERE)
        self._flag(miner.wounds == 1)
        self._flag(miner.wounds == 2)
        self._add(side.at_stake / miner.wounds / 2)
        self._flag(miner.blocked)
        self._flag(miner.corrosive > 0)
        self._flag(miner.corrosive > 0 and miner.wounds == 1)
        self._flag(miner.frozen)
        self._flag(miner.slowed)
        free = single_use = 0
        for tool in miner.tools:
            if not tool:
                free += 1
            elif self._raid.catalogue.tools[tool].single_use:
                single_use += 1
        self._add(free / 2)
        self._add(float(single_use))
        orders = others = 0
        for skill in miner.sheet.skills:
            if skill.uses == 0 or miner.used.count(skill.id) < skill.uses:
                for effect in skill.effects:
                    orders += int(effect.do == "order")
                    others += int(effect.do == "heal" or effect.do == "store")
        self._add(float(orders))
        self._add(float(others))

    def _add_tokens(self, side: Side) -> None:
        raid, atlas, miner = self._raid, self._atlas, side.miner
        point = self._nearest(miner.cell, raid.extraction_points)
        can_dig = (side.is_rested or not miner.has_extracted) and not miner.blocked
        self._add(_NEARNESS[point])
        self._flag(point <= side.move)
        self._add(side.kit.digging / 2 if can_dig and point <= side.move else 0.0)
        self._flag(can_dig and point <= side.stride)
        self._add(side.kit.digging / 2 if can_dig and point <= side.range else 0.0)
        self._flag(can_dig)
        box, boxes = FAR, 0.0
        for place in raid.board.containers:
            steps = atlas.steps(miner.cell, place)
            boxes += _NEARNESS[steps]
            if side.is_rested or place not in miner.searched:
                box = min(box, steps)
        self._add(_NEARNESS[box])
        self._add(boxes / 2)
        self._flag(box <= side.move)
        self._flag(box <= side.stride)
        now = soon = later = 0.0
        for loot in raid.loot:
            worth = (loot.load.total + len(loot.tools) / 2) / 3
            steps = atlas.steps(miner.cell, loot.cell)
            now += worth if steps <= side.stride else 0.0
            soon += worth if steps <= 2 * side.stride else 0.0
            later += worth * _NEARNESS[steps]
        self._add(now)
        self._add(soon)
        self._add(later)
        self._add(distance(miner.cell, _CENTRE) / 5)

    def _add_duels(self, side: Side, foe: Side) -> None:
        now = self._duel(side.miner, side.kit, side.move, foe.miner, foe.kit)
        later = self._duel(side.miner, side.kit, side.range, foe.miner, foe.kit)
        standing = self._duel(side.miner, side.kit, 0, foe.miner, foe.kit)
        self._add(2 * now.gain)
        self._add(now.kill * (1 + foe.at_stake))
        self._add(2 * now.kill)
        self._add(4 * now.loss)
        self._add(2 * later.gain)
        self._add(later.kill * (1 + foe.at_stake))
        self._add(2 * standing.gain)

    def _add_hunt(self, side: Side, beast: Beast) -> None:
        cell, behavior = side.miner.cell, None if side.is_rested else beast.behavior
        vision = _USUAL_VISION if behavior is None else behavior.vision
        atlas, hole, facing = self._atlas, beast.hole, beast.facing
        is_seen = atlas.beast_lines(cell, 0, hole, facing, vision) & _ALL_BANDS != 0
        near = atlas.beast_lines(cell, side.move, hole, facing, vision)
        far = atlas.beast_lines(cell, side.range, hole, facing, vision)
        frontal = side.kit.hunt(_in_any_colour(near), self._threats[0], beast.wounds)
        best = frontal
        if not is_seen or (behavior is not None and behavior.uses_skill):
            best = self._flank(side.kit, near, beast.wounds)
        if behavior is not None and behavior.moves and near & _ALL_BANDS:
            # It comes to the Miner that it sees.
            lured = side.kit.hunt(1 << SHORT, self._threats[0], beast.wounds)
            best = lured if is_seen or lured.gain > best.gain else best
        if side.miner.blocked:
            best = frontal = NO_PROSPECT
        self._add(frontal.gain / 2)
        self._add(best.gain / 2)
        self._add(2 * best.kill)
        self._add(0.0 if side.is_rested else best.gain / 2)
        self._add(0.0 if side.orders == 1 else frontal.gain / 2)
        self._add(side.kit.hunt(_in_any_colour(far), self._threats[0], beast.wounds).gain / 2)
        self._add(self._flank(side.kit, far, beast.wounds).gain / 2 if side.orders > 1 else 0.0)
        self._add(_NEARNESS[min(beast.range_to(cell), FAR)])
        self._flag(hexagon_distance(hole, cell) == 1)
        self._flag(hexagon_distance(hole, cell) == 2)
        self._flag(is_seen)
        self._add(side.at_stake / side.miner.wounds / 2 if is_seen else 0.0)

    def _add_crew(self, side: Side, foe: Side) -> None:
        raid = self._raid
        if not raid.mode.escort and not raid.mode.companions:
            self.inputs.extend(_NO_CREW)
            return
        miners = tools = damage = orders = 0
        nearness = digging = threat = danger = guard = 0.0
        for unit in raid.units:
            if unit.seat == side.miner.seat and not unit.is_miner:
                tools += 1
            elif unit.seat == side.miner.seat and not unit.is_tag:
                kit, move = kit_of(unit.sheet), allowance(unit, 0)
                miners += 1
                damage += unit.damage
                orders += unit.orders
                threat += self._duel(unit, kit, move, foe.miner, foe.kit).gain
                guard += self._duel(unit, kit, 0, foe.miner, foe.kit).gain
                danger = max(danger, self._duel(foe.miner, foe.kit, foe.move, unit, kit).gain)
                if unit.is_digger:
                    point = self._nearest(unit.cell, raid.extraction_points)
                    nearness += _NEARNESS[point]
                    if point <= move and (side.is_rested or unit.orders):
                        digging += kit.digging
        self.inputs += [miners / 2, tools / 2, float(damage), orders / 2, nearness, digging / 2]
        self.inputs += [2 * threat, 2 * guard, danger]

    def _nearest(self, cell: int, places: tuple[int, ...]) -> int:
        steps = FAR
        for place in places:
            steps = min(steps, self._atlas.steps(cell, place))
        return steps

    def _duel(self, miner: Unit, kit: Kit, steps: int, foe: Unit, foe_kit: Kit) -> Prospect:
        if miner.cell == NOWHERE or foe.cell == NOWHERE or (miner.blocked and not steps):
            return NO_PROSPECT
        lines = self._atlas.firing_lines(miner.cell, steps, foe.cell, foe.facing)
        return kit.duel(foe_kit, lines, foe.wounds, can_react=not foe.blocked)

    def _flank(self, kit: Kit, lines: int, wounds: int) -> Prospect:
        best = NO_PROSPECT
        for colour in range(3):
            found = kit.hunt(lines >> BANDS * colour & _ALL_BANDS, self._threats[colour], wounds)
            best = found if found.gain > best.gain else best
        return best


def _in_any_colour(lines: int) -> int:
    return (lines | lines >> BANDS | lines >> 2 * BANDS) & _ALL_BANDS
