"""Usage: python -m benchmarks.tag_raid_training [--greedy N] [--own N] [--out FILE]"""

import argparse
import json
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

from benchmarks.tag_raid_training.fitting import fit
from benchmarks.tag_raid_training.matches import Record, play
from botfray.games.tag_raid.evaluation.network import WEIGHTS, Network

OWN_WEIGHT = 2  # its own matches are costly, so each counts for more


def played(network: Network | None, seeds: range) -> list[Record]:
    with ProcessPoolExecutor() as pool:
        return list(pool.map(partial(play, network), seeds, chunksize=20))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--greedy", type=int, default=14_000, help="matches of `greedy`")
    parser.add_argument("--own", type=int, default=800, help="matches of the first network")
    parser.add_argument("--out", type=Path, default=WEIGHTS)
    arguments = parser.parse_args()
    first = 1_000_000  # far from the seeds on which the bot is measured
    last = first + arguments.greedy
    records = played(None, range(first, last))
    records += OWN_WEIGHT * played(fit(records), range(last, last + arguments.own))
    arguments.out.write_text(json.dumps(fit(records)._asdict(), separators=(",", ":")) + "\n")
    print(f"Wrote {arguments.out}, from {sum(len(each.movers) for each in records):,} positions.")


if __name__ == "__main__":
    main()
