"""The `search` house bot's guide to TAG Raid. It values choices with the help of `evaluation`."""

from random import Random

from botfray.games.tag_raid.actions import unpack
from botfray.games.tag_raid.evaluation.network import Network, trained
from botfray.games.tag_raid.evaluation.orders import Planner
from botfray.games.tag_raid.evaluation.prices import NetworkPrices, worth_to
from botfray.games.tag_raid.greedy import Greedy
from botfray.games.tag_raid.position.raid import Raid
from botfray.games.tag_raid.position.tasks import Step
from botfray.games.tag_raid.position.units import lead_of
from botfray.games.tag_raid.rules import sequence
from botfray.games.tag_raid.state import TagRaidState
from botfray.games.tag_raid.tactics.fights import reaction_worth
from botfray.search.bot import SearchBot
from botfray.search.guide import Guide, Idea

_OWN_ORDER = (Step.MOVE, Step.SKILL, Step.AIM)
_GREEDY_WEIGHT = 0.01  # enough to settle what the network cannot tell apart


class TagRaidGuide(Guide):
    # Its hunches already weigh every result of the dice, which playouts could only sample.
    playouts = 0

    def ideas(self, state: TagRaidState, seat: int, rng: Random) -> list[Idea]:
        return list_ideas(trained(), state.raid, state.legal_actions(seat), rng)

    def worths(self, state: TagRaidState) -> list[float]:
        # Halved, since one seat's gain is also counted as its rival's loss.
        return [worth_to(trained(), state.raid, seat) / 2 for seat in range(state.setup.seats)]


class TagRaidSearch(SearchBot):
    guide = TagRaidGuide()


def list_ideas(network: Network, raid: Raid, legal: list[int], rng: Random) -> list[Idea]:
    """Returns the moves that are worth considering at this decision, each with its worth."""
    task, choices = raid.tasks[-1], list(map(unpack, legal))
    if task.step in _OWN_ORDER and raid.active.id != lead_of(raid.active.seat):
        # The network sees little of the crew, and plans their Orders worse than `greedy` does.
        return [Idea(0, tuple(Greedy().choose(raid, legal, rng)))]
    if task.step == Step.MOVE:
        return Planner(network, raid).moves()
    if default_action := Greedy().default_action(legal):
        return [Idea(0, tuple(default_action))]
    if task.step in (Step.SKILL, Step.AIM):
        worths = Planner(network, raid).second_skill_worths(choices)
    elif task.step in (Step.REACT, Step.POINT):
        prices = NetworkPrices(network, raid, task.seat)
        worths = [reaction_worth(raid, choice, prices) for choice in choices]
    elif task.step == Step.CORPORATION:
        # In self-play, a better aim has won most often, and then better Armor.
        cards = [raid.catalogue.pack.corporations[choice.number] for choice in choices]
        worths = [2.0 * card.modifiers.ranged + card.modifiers.armor for card in cards]
    elif _is_visible_to_network(raid):
        prices, evaluator = (
            NetworkPrices(network, raid, task.seat),
            Greedy().evaluator(raid, legal, rng),
        )
        worths = [
            prices.gain_from(sequence.play, action) + _GREEDY_WEIGHT * evaluator(unpack(action))
            for action in legal
        ]
    else:
        worths = list(map(Greedy().evaluator(raid, legal, rng), choices))
    return [Idea(worth, (action,)) for worth, action in zip(worths, legal, strict=True)]


def _is_visible_to_network(raid: Raid) -> bool:
    """Says whether the decision rolls no dice, and changes only what the network's inputs show."""
    task = raid.tasks[-1]
    if task.step in (Step.DEPLOY, Step.DODGE, Step.EQUIP):
        return raid.round > 0 and raid.unit(task.unit).is_tag
    return task.step in (Step.PLACE_EXTRACTION, Step.PLACE_BEAST)
