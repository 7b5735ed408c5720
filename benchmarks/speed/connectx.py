"""kaggle-environments' connectx, between two minimal agents that answer over HTTP."""

import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from kaggle_environments import make

MOVES_A_ROUND = 100


@contextmanager
def connectx_over_http() -> Iterator[Callable[[], float]]:
    """Yields a measure of its moves a second. Start-up is left out."""
    with ExitStack() as cleanup:
        urls = []
        for _ in range(2):
            command = [sys.executable, "-P", str(Path(__file__).with_name("connectx_agent.py"))]
            agent = cleanup.enter_context(subprocess.Popen(command, stdout=subprocess.PIPE))
            cleanup.callback(agent.terminate)
            assert agent.stdout is not None
            urls.append(f"http://127.0.0.1:{int(agent.stdout.readline())}")
        environment = make("connectx")
        environment.run(urls)  # which starts its pool of processes
        if environment.pool is not None:
            cleanup.callback(environment.pool.terminate)

        def measure() -> float:
            moves, began = 0, time.monotonic()
            while moves < MOVES_A_ROUND:
                environment.reset()
                steps = environment.run(urls)
                assert [agent.status for agent in steps[-1]] == ["DONE", "DONE"]
                moves += len(steps) - 1
            return moves / (time.monotonic() - began)

        yield measure
