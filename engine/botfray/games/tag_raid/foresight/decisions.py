"""Ideas for each kind of decision, with their worths."""

from random import Random

from botfray.games.tag_raid.actions import unpack
from botfray.games.tag_raid.foresight.forecast import Forecast
from botfray.games.tag_raid.foresight.network import Network
from botfray.games.tag_raid.foresight.orders import Planner
from botfray.games.tag_raid.greedy import Greedy
from botfray.games.tag_raid.position.agenda import Step
from botfray.games.tag_raid.position.raid import Raid
from botfray.games.tag_raid.position.units import lead_of
from botfray.games.tag_raid.rules import sequence
from botfray.games.tag_raid.tactics.reactions import reaction_worth
from botfray.search.guide import Idea

_OWN_ORDER = (Step.MOVE, Step.SKILL, Step.AIM)
_GREEDYS_SAY = 0.01  # enough to settle what the network cannot tell apart


def ideas(network: Network, raid: Raid, legal: list[int], rng: Random) -> list[Idea]:
    task, choices = raid.agenda[-1], list(map(unpack, legal))
    if task.step in _OWN_ORDER and raid.active.id != lead_of(raid.active.seat):
        # The network sees little of the crew, and plans their Orders worse than `greedy` does.
        return [Idea(0, tuple(Greedy().choose(raid, legal, rng)))]
    if task.step == Step.MOVE:
        return Planner(network, raid).moves()
    if habit := Greedy().habit(legal):
        return [Idea(0, tuple(habit))]
    if task.step in (Step.SKILL, Step.AIM):
        worths = list(map(Planner(network, raid).second_skill_worth, choices))
    elif task.step in (Step.REACT, Step.POINT):
        forecast = Forecast(network, raid, task.seat)
        worths = [reaction_worth(raid, choice, forecast) for choice in choices]
    elif task.step == Step.CORPORATION:
        # In self-play, a better aim has won most often, and then better Armor.
        cards = [raid.catalogue.pack.corporations[choice.number] for choice in choices]
        worths = [2.0 * card.modifiers.ranged + card.modifiers.armor for card in cards]
    elif _is_plain_to_the_network(raid):
        forecast, judge = Forecast(network, raid, task.seat), Greedy().judge(raid, legal, rng)
        worths = [
            forecast.gain_from(sequence.play, action) + _GREEDYS_SAY * judge(unpack(action))
            for action in legal
        ]
    else:
        worths = list(map(Greedy().judge(raid, legal, rng), choices))
    return [Idea(worth, (action,)) for worth, action in zip(worths, legal, strict=True)]


def _is_plain_to_the_network(raid: Raid) -> bool:
    """The decision rolls no dice, and changes only what the network sees."""
    task = raid.agenda[-1]
    if task.step in (Step.DEPLOY, Step.DODGE, Step.EQUIP):
        return raid.round > 0 and raid.unit(task.unit).is_tag
    return task.step in (Step.PLACE_EXTRACTION, Step.PLACE_BEAST)
