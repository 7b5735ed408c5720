"""A TAG Raid bot to start from: it walks to an Extraction Point, digs, and shoots back.

botfray/games/tag_raid/rules.md has the rules, the observation, and how to get an Attack's odds.
"""

from botfray import Bot, Turn, run
from botfray.games.tag_raid.grid.cells import distance
from botfray.v1.tag_raid_pb2 import TagRaidAction as Action

# How much it likes each kind of action that needs no further thought.
LIKINGS = {
    Action.KIND_ACTIVATE: 5,
    Action.KIND_EXTRACT: 5,
    Action.KIND_LOOT: 5,
    Action.KIND_SEARCH: 4,
    Action.KIND_EQUIP: 4,
    Action.KIND_BUY: 4,
    Action.KIND_ROLL: 4,
    Action.KIND_MOVE: 2,
    Action.KIND_EVADE: 1,
}


class MyBot(Bot):
    def act(self, turn: Turn) -> int:
        return max(turn.legal_actions, key=lambda action: self.judge(turn, action))

    def judge(self, turn: Turn, action: int) -> float:
        view, detail = turn.observation, turn.detail(action)
        if detail.kind == Action.KIND_STEP:
            here = view.order.path[-1]
            gap = min(distance(here, point) for point in view.extraction_points)
            new_gap = min(distance(detail.destination, point) for point in view.extraction_points)
            return 1 if 1 <= new_gap < gap else -1  # stopping is worth 0
        if detail.kind == Action.KIND_PLACE_EXTRACTION:
            mine = next(unit for unit in view.units if unit.seat == turn.seat)
            return -distance(mine.cell, detail.cell)
        if detail.shots:
            # Each die hits if it rolls `value` or less.
            return float(max(shot.value * shot.burst for shot in detail.shots))
        return LIKINGS.get(detail.kind, 0) + turn.rng.random() / 2


if __name__ == "__main__":
    run(MyBot())
