"""The `greedy` house bot: it tries each action, and keeps the one that leaves it best off."""

from botfray.games.tech import actions
from botfray.games.tech.config import MatchConfig
from botfray.games.tech.effects import carry_out
from botfray.games.tech.observation import position_from
from botfray.games.tech.position import ACTION, PICKING, Position
from botfray.games.tech.units import ARCHER, SHIELD, SWORDSMAN
from botfray.sdk.bot import Bot
from botfray.sdk.match import Match
from botfray.sdk.turn import Turn

# How much of a threat's gain counts, for the side that acts next and for the other.
NEXT_TO_ACT = 0.9
LATER_TO_ACT = 0.55
OPEN_LINE = 0.25  # the share of a line's points that two units and a gap are worth
PICK_NOISE = 1.0  # in points: a predictable pick clashes with the partner's, or is countered
TURN_NOISE = 0.05
# In points, as found by trial. The board alone makes an Archer look the best pick, but a bot that
# picks by the board alone loses most of its matches to one that simply picks Swordsmen.
PICK_BONUS = {SWORDSMAN: 3.0, ARCHER: 0.0, SHIELD: 1.0}


class GreedyBot(Bot):
    def start(self, match: Match) -> None:
        self._config = MatchConfig(match.setup)

    def act(self, turn: Turn) -> int:
        position = position_from(self._config, turn.observation)
        side = self._config.sides[turn.seat]
        weights = threat_weights(position)
        noise = PICK_NOISE if position.phase == PICKING else TURN_NOISE

        def appeal(action: int) -> float:
            after = position.clone()
            carry_out(after, turn.seat, action)
            worth = side_worths(after, weights)
            lead = worth[side] - worth[1 - side] + pick_bonus(action)
            return lead + noise * turn.rng.random()

        return max(turn.legal_actions, key=appeal)


def pick_bonus(action: int) -> float:
    """Returns what a secret pick is worth beyond what the board shows, or 0 for other actions."""
    kind, unit, _, _ = actions.unpack(action)
    return PICK_BONUS[unit] if kind == actions.PICK else 0.0


def threat_weights(position: Position) -> list[float]:
    """Returns, for each side, how likely it is to carry out a threat after this decision."""
    order, sides = position.turn_order(), position.config.sides
    if position.phase < ACTION:
        coming = order
    else:
        coming = position.queue[1:]
        if position.phase == ACTION:
            coming += [seat for seat in order if position.players[seat].has_bonus]
    if position.round < position.config.rounds:
        coming = [*coming, *order[1:], order[0]]
    waiting = [sides[seat] for seat in coming]
    return [
        NEXT_TO_ACT if side in waiting[:1] else LATER_TO_ACT if side in waiting else 0.0
        for side in (0, 1)
    ]


def side_worths(position: Position, weights: list[float]) -> list[float]:
    """Returns each side's score, plus something for its best attacks and its open lines.

    `weights` gives, for each side, the share of a threatened gain that counts.
    """
    config = position.config
    worth = [float(score) for score in position.side_scores()]
    for seat, gain in enumerate(_best_attacks(position)):
        worth[config.sides[seat]] += weights[config.sides[seat]] * gain
    for seat in _owners_of_open_lines(position):
        if weights[config.sides[seat]]:
            worth[config.sides[seat]] += OPEN_LINE * config.line_points
    return worth


def _best_attacks(position: Position) -> list[int]:
    """Returns, for each seat, the most that one capture or kill would swing the score."""
    board, config = position.board, position.config
    best = [0] * len(config.sides)
    for square, piece in enumerate(board):
        if piece is None:
            continue
        shoots, opponents = piece.unit == ARCHER, config.opponents[piece.seat]
        for target in (config.grid.in_range if shoots else config.grid.neighbours)[square]:
            other = board[target]
            if other and opponents[other.seat] and piece.unit in other.falls_to:
                swing = config.values[other.unit] * (1 if shoots else 2)
                best[piece.seat] = max(best[piece.seat], swing)
    return best


def _owners_of_open_lines(position: Position) -> list[int]:
    """Returns the owner of each unscored line that has two of its pieces and an empty square."""
    seats = [piece.seat if piece else -1 for piece in position.board]
    owners = []
    for line in position.config.grid.lines:
        gap, one, other = sorted((seats[line[0]], seats[line[1]], seats[line[2]]))
        if gap < 0 <= one == other and line not in position.players[one].scored_lines:
            owners.append(one)
    return owners
