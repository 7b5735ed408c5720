import signal
import sys

import pytest

from tests.rigs.commands import run

COMMAND = """
import signal, time
from botfray.cli.app import make_app, run_app

class Finalised:
    def __del__(self):
        {finaliser}

app = make_app("")

@app.command()
def serve():
    try:
        Finalised()
        time.sleep({seconds})
        print("ran on")
    finally:
        print("tidied")

signal.signal(signal.SIGINT, signal.{on_ctrl_c})
signal.signal(signal.SIGTERM, signal.SIG_DFL)
run_app(app)
"""


def run_command(finaliser, seconds, on_ctrl_c="default_int_handler"):
    source = COMMAND.format(finaliser=finaliser, seconds=seconds, on_ctrl_c=on_ctrl_c)
    return run(sys.executable, "-c", source)


@pytest.mark.parametrize(
    ("ending", "on_ctrl_c"),
    [
        (signal.SIGINT, "default_int_handler"),
        (signal.SIGTERM, "default_int_handler"),
        (signal.SIGTERM, "SIG_IGN"),
    ],
)
def test_signal_that_comes_during_a_finaliser_still_stops_the_command(ending, on_ctrl_c):
    done = run_command(f"signal.raise_signal(signal.{ending.name})", 20, on_ctrl_c)
    assert (done.returncode, done.stdout, done.stderr.strip()) == (130, "tidied\n", "")


def test_other_error_in_a_finaliser_is_reported_and_stops_nothing():
    done = run_command("1 / 0", 0.2)
    assert (done.returncode, done.stdout) == (0, "ran on\ntidied\n")
    assert "ZeroDivisionError" in done.stderr
