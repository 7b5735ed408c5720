"""Setting up a match."""

from typing import Final

from botfray.games.tag_raid.data.beasts import LEVELS
from botfray.games.tag_raid.data.catalogue import Catalogue, catalogue_of
from botfray.games.tag_raid.data.pack import EVENTS_IN_A_MATCH
from botfray.games.tag_raid.modes import mode_of
from botfray.games.tag_raid.position.beast import Beast
from botfray.games.tag_raid.position.components import Deck, Load, shuffled
from botfray.games.tag_raid.position.raid import Raid
from botfray.games.tag_raid.position.tasks import Step, Task
from botfray.games.tag_raid.rules.neomaterial import gain
from botfray.rules.chance import Stream
from botfray.rules.setup import Setup

AUTOMATIC: Final = "auto"


def empty_raid(setup: Setup, seed: int) -> Raid:
    dice, shuffles = Stream.of(seed, "dice"), Stream.of(seed, "shuffles")
    return Raid(catalogue_of(setup), mode_of(setup), setup.seats, dice, shuffles)


def open_raid(setup: Setup, seed: int) -> Raid:
    raid = empty_raid(setup, seed)
    catalogue, mode, seats = raid.catalogue, raid.mode, raid.timeline
    raid.tools = Deck(shuffled(catalogue.tool_deck, raid.shuffles))
    if mode.events:
        raid.events = Deck(shuffled(catalogue.events, raid.shuffles)[:EVENTS_IN_A_MATCH])
    if mode.beast:
        raid.beast = _choose_beast(setup, catalogue, Stream.of(seed, "beast"), raid.shuffles)
    if mode.market:
        raid.shoppers = seats
    for seat in seats:
        gain(raid, seat, Load(catalogue.pack.starting_teseum[setup.seats - 2][seat]))
    pick = Step.N4 if mode.lead == "n4" else Step.CORPORATION
    raid.schedule(
        *[Task(pick, seat) for seat in seats[::-1]],
        *[Task(Step.COMPANION, seat) for seat in seats for _ in range(mode.companions)],
        Task(Step.DRAFT),
        *[Task(Step.ARRIVE, seat) for seat in seats],
        Task(Step.PLACE_EXTRACTION, seats[-1]),
        Task(Step.PLACE_EXTRACTION, seats[-2]),
        Task(Step.ROUND),
    )
    return raid


def _choose_beast(setup: Setup, catalogue: Catalogue, chance: Stream, shuffles: Stream) -> Beast:
    name, level = setup.choice("beast"), setup.choice("beast_level")
    if name == AUTOMATIC:
        name = chance.choice(list(catalogue.species))
    if level == AUTOMATIC:
        level = "young" if setup.seats == 2 else "adult"
    return Beast(
        catalogue.species[name],
        LEVELS.index(level),
        Deck(shuffled(catalogue.beast_decks[name], shuffles)),
        Deck(shuffled(catalogue.attack_deck, shuffles)),
    )
