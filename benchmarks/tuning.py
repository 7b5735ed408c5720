"""Runs `botfray tune` on a bot whose best values are known: python -m benchmarks.tuning"""

import json
import tempfile
from pathlib import Path

from tests.rigs.commands import botfray, output_of
from tests.rigs.tunable import BEST, SHORT, write_tunable_bot

SEEDS = (10_000, 20_000, 30_000, 40_000, 50_000)


def main() -> None:
    print(f"The best values are {BEST}.")
    with tempfile.TemporaryDirectory() as scratch:
        bot = write_tunable_bot(Path(scratch, "tunable"))
        for seed in SEEDS:
            done = botfray("tune", bot, *SHORT, "--seed", seed, "--json", timeout=None)
            found = json.loads(output_of(done))
            print(f"{found['params']}, which scores {found['check']['score']:.1%}", flush=True)


if __name__ == "__main__":
    main()
