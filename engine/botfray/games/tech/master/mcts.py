"""Monte Carlo tree search, with the policy's appeal as a prior (PUCT) and its playouts.

Seats that pick together each keep their own statistics at one node (decoupled search), so none can
answer another's secret pick.
"""

import math
from random import Random
from time import process_time
from typing import Final

from mypy_extensions import i64, mypyc_attr

from botfray.games.tech.master.model import Model
from botfray.games.tech.master.policy import Policy
from botfray.games.tech.position import OVER, PICKING

VISITS_TO_EXPAND: Final = 3
MOST_ARMS: Final = 16  # below the root
MOST_ROOT_ARMS: Final = 256  # so that an index fits in a byte
EXPLORATION: Final = 1.2
TEMPERATURE: Final = 2.0  # of the priors, in the stock pack's points
EVEN_PRIOR: Final = 0.1  # the share that all arms get alike, since the policy has blind spots
# A result is partly the win and partly the lead, which is less noisy.
WIN_SHARE: Final = 0.3
CLEAR_LEAD: Final = 6.0  # the lead that earns half of its share
PICK_SHARPNESS: Final = 6.0  # a pick's chance goes as this power of its visits


@mypyc_attr(acyclic=True)
class Arm:
    """One seat's action at one node. Results run from -1 to 1, for that seat's side."""

    def __init__(self, action: i64, prior: float) -> None:
        self.action = action
        self.prior = prior
        self.visits = 0.0
        self.total = 0.0


class Node:
    def __init__(self) -> None:
        self.visits = 0.0
        self.total = 0.0  # for side 0
        # For each seat that is due, in turn order: its arms, with the likeliest first.
        self.arms: list[list[Arm]] = []
        self.children: dict[int, Node] = {}  # by the indices of the arms, a byte for each


class TreeSearch:
    """The search for one decision."""

    def __init__(self, start: Model, policy: Policy) -> None:
        self.playouts = 0
        self._start = start
        self._model = Model(start.config, start.geometry)
        self._policy = policy
        self._root = Node()

    def best_action(self, seat: int, playouts: int, deadline: float, rng: Random) -> int:
        """Searches until it has made the playouts or the CPU time is up. Returns a real action."""
        start, root = self._start, self._root
        seats = _due_seats(start)
        root.arms = [self._arms(start, each, MOST_ROOT_ARMS) for each in seats]
        while self.playouts < playouts and process_time() < deadline:
            self._model.copy_from(start)
            self._descend(root)
            self.playouts += 1
        arms = root.arms[seats.index(seat)]
        # The prior decides if there was no time to search.
        merits = [arm.visits + arm.prior for arm in arms]
        most = max(merits)
        if start.phase != PICKING:
            return start.real_action(arms[merits.index(most)].action)
        # A pick that could be foreseen could be beaten.
        weights = [math.pow(merit / most, PICK_SHARPNESS) for merit in merits]
        return start.real_action(rng.choices(arms, weights)[0].action)

    def _descend(self, node: Node) -> float:
        """Plays one match from a node, and returns its result for side 0."""
        model = self._model
        if model.phase != OVER and not node.arms and node.visits >= VISITS_TO_EXPAND:
            node.arms = [self._arms(model, seat, MOST_ARMS) for seat in _due_seats(model)]
        if node.arms:
            result = self._choose(node, 0, 0)
        else:
            self._policy.play_out(model, self._policy)
            lead = float(model.lead)
            margin = lead / (abs(lead) + CLEAR_LEAD * self._policy.scale)
            result = WIN_SHARE * float(model.winner()) + (1 - WIN_SHARE) * margin
        node.visits += 1
        node.total += result
        return result

    def _choose(self, node: Node, turn: i64, key: i64) -> float:
        """Plays an arm for each seat from the node's `turn`th on, and then descends."""
        if turn == len(node.arms):
            child = node.children.get(key)
            if child is None:
                child = node.children[key] = Node()
            return self._descend(child)
        arms = node.arms[turn]
        sign = -1.0 if self._model.seat & 1 else 1.0
        index = self._select(node, arms, sign)
        arm = arms[index]
        self._model.play(arm.action)
        result = self._choose(node, turn + 1, key << 8 | index)
        arm.visits += 1
        arm.total += sign * result
        return result

    def _select(self, node: Node, arms: list[Arm], sign: float) -> i64:
        """Returns the index of the arm with the highest upper bound."""
        curiosity = EXPLORATION * math.sqrt(node.visits + 1)
        if len(node.arms) > 1:
            # Without chance, seats that pick together would go through their arms in step.
            curiosity *= 2 * self._policy.random()
        mean = sign * node.total / (node.visits + 1)
        best: i64 = 0
        highest = -1e9
        for index in range(i64(len(arms))):
            arm = arms[index]
            bound = (arm.total + mean + curiosity * arm.prior) / (arm.visits + 1)
            if bound > highest:
                best, highest = index, bound
            if arm.visits == 0:
                break  # the rest are untried too, and less likely
        return best

    def _arms(self, model: Model, seat: int, most: int) -> list[Arm]:
        policy = self._policy
        policy.survey(model, seat)
        arms = [Arm(action, policy.appeal(model, action)) for action in model.legal_actions(seat)]
        for arm in arms:
            arm.prior += 0.01 * policy.random()  # so that ties fall in no fixed order
        arms.sort(key=_likeliest_first)
        del arms[most:]
        top, total = arms[0].prior, 0.0
        for arm in arms:
            arm.prior = math.exp((arm.prior - top) / (TEMPERATURE * policy.scale))
            total += arm.prior
        for arm in arms:
            arm.prior = (1 - EVEN_PRIOR) * arm.prior / total + EVEN_PRIOR / len(arms)
        return arms


def _likeliest_first(arm: Arm) -> float:
    return -arm.prior


def _due_seats(model: Model) -> list[int]:
    """Returns the seats that decide together, in turn order."""
    if model.phase != PICKING:
        return [model.seat]
    order = model.config.turn_orders[model.first_seat]
    return [seat for seat in order if model.due >> seat & 1]
