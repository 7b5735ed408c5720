"""Plays a stage out with made-up results."""

from dataclasses import replace

from botfray.results import share_of_points
from botfray_arena.formats.stages import due_ties
from botfray_arena.formats.ties import (
    decide_tie,
    matches_wanted,
)


def higher_seed_wins(tie, present):
    return {entrant: float(entrant == min(present)) for entrant in present}


def by_chance(rng):
    """Returns random points for a match: a win, a draw, or a forfeit by everyone."""

    def play(tie, present):
        if rng.random() < 0.05:
            return dict.fromkeys(present, 0.0)
        ranks = [rng.randrange(len(present) + 1) for _ in present]
        return {e: share_of_points(ranks, range(len(ranks)), n) for n, e in enumerate(present)}

    return play


class Run:
    """With `rng`, ties end in any order, and at each there is a chance of `mishap`s."""

    def __init__(self, stage, entrants, play=higher_seed_wins, rng=None, mishap=0.0):
        self.field = list(range(1, entrants + 1))
        self.ties, self.gone, self.matches = [], set(), 0
        open_places = []
        while True:
            for tie in due_ties(stage, self.field, self.ties, self.gone):
                open_places.append(len(self.ties))
                self.ties.append(tie)
            if not open_places:
                return
            assert len(self.ties) < 2_000, "It does not end."
            place = open_places.pop(rng.randrange(len(open_places)) if rng else 0)
            tie, no_shows, played = self.ties[place], set(), []
            if mishap and rng.random() < mishap and len(self.gone) < entrants - 1:
                self.gone.add(rng.choice(self.field))
            if mishap and rng.random() < mishap:
                no_shows = set(rng.sample(tie.entrants, rng.randint(1, len(tie.entrants))))
            absent = no_shows | self.gone
            present = [entrant for entrant in tie.entrants if entrant not in absent]
            while wanted := matches_wanted(stage, tie, played, absent):
                played += [play(tie, present) for _ in range(wanted)]
            self.matches += len(played)
            result = decide_tie(tie, self.field, played, no_shows, self.gone)
            self.ties[place] = replace(tie, result=result)
