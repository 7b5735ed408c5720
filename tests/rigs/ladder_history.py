"""A made-up history for a ladder: bots that keep uploading, and matches between near rivals."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

HOUSE_STRENGTHS = (-900.0, -300.0, 0.0)


@dataclass(frozen=True)
class History:
    """Versions are numbered from 0 in order of upload. The first bots are the house's."""

    bots: list[int]  # of each version
    predecessors: dict[int, int | None]
    results: NDArray[np.int32]  # by match and side: the version and its rank


def make_history(bots: int, versions: int, results: int, seed: int = 1) -> History:
    """Half of the matches go to the newest version, and half to any that is active."""
    rng, house = np.random.default_rng(seed), len(HOUSE_STRENGTHS)
    truth = np.zeros(versions)
    truth[:bots] = [*HOUSE_STRENGTHS, *rng.normal(0, 200, bots - house)]
    owners, active = list(range(bots)), np.arange(bots)
    predecessors: dict[int, int | None] = dict.fromkeys(range(bots))
    tables, each = [], max(1, results // versions // 2)
    for version in range(versions):
        if version >= bots:
            bot = int(rng.integers(house, bots))
            truth[version] = truth[active[bot]] + rng.normal(5, 50)
            predecessors[version], active[bot] = int(active[bot]), version
            owners.append(bot)
        first = np.where(rng.random(each) < 0.5, version, rng.choice(active, each))
        # Each takes the nearest of four rivals, or now and then any.
        rivals = rng.choice(active, (each, 4))
        gaps = np.abs(truth[rivals] - truth[first, None]) * (rng.random((each, 1)) > 0.03)
        second = rivals[np.arange(each), (gaps + 1e9 * (rivals == first[:, None])).argmin(axis=1)]
        tables.append(np.column_stack([first, second])[first != second])
    pairs = np.vstack(tables)
    seated = np.stack([pairs, pairs[:, ::-1]], axis=1).reshape(-1, 2)
    chances = 1 / (1 + 10 ** ((truth[seated[:, 1]] - truth[seated[:, 0]] - 30) / 400))
    won = rng.random(len(seated)) < chances
    ranks = np.column_stack([2 - won, 1 + won])
    return History(owners, predecessors, np.stack([seated, ranks], axis=2).astype(np.int32))
