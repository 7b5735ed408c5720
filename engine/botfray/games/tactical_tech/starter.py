"""A first bot for Tactical Tech: it buys Miners and Fighters, and sends its Units at a Command.

It walks into gunfire, takes no notice of walls, and never builds a Turret or a Portal.
"""

from botfray import Bot, Turn, run
from botfray.v1.tactical_tech_pb2 import TacticalTech as Tactical
from botfray.v1.tactical_tech_pb2 import TacticalTechAction as Action

# The later in the list, the sooner it is bought.
SHOPPING_LIST = [
    Tactical.ITEM_FIGHTER,
    Tactical.ITEM_RESEARCH_IRON,
    Tactical.ITEM_SHIELD,
    Tactical.ITEM_MINER,
    Tactical.ITEM_ADVANCED_MINER,
]


class MyBot(Bot):
    def act(self, turn: Turn) -> int:
        sides = turn.match.sides  # partners share a side
        commands = [
            piece.square
            for piece in turn.observation.pieces
            if piece.kind == Tactical.ITEM_COMMAND and sides[piece.seat] != sides[turn.seat]
        ]

        def distance(square: Tactical.Square) -> int:
            """Returns the distance to the nearest opponent's Command, ignoring walls."""
            gaps = [max(abs(square.x - each.x), abs(square.y - each.y)) for each in commands]
            return min(gaps, default=0)

        def value(action: int) -> float:
            detail = turn.detail(action)
            match detail.kind:
                case Action.KIND_ATTACK:
                    return 300 - distance(detail.target)
                case Action.KIND_MOVE:
                    return 200 - distance(detail.target)
                case Action.KIND_ACTIVATE:
                    return 100 - distance(detail.source)
                case Action.KIND_BUY if detail.item in SHOPPING_LIST:
                    return 1 + SHOPPING_LIST.index(detail.item)
                case Action.KIND_PLACE:
                    return turn.rng.random()
                case Action.KIND_END_PHASE:
                    return 0
            return -1  # never sell, and keep Secret Passage cards to spend as Iron

        return max(turn.legal_actions, key=value)


if __name__ == "__main__":
    run(MyBot())
