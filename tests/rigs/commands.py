"""Runs the installed commands as a user would."""

import os
import subprocess
import sys
from pathlib import Path

PROGRAMS = Path(sys.executable).parent
CHECKOUT = Path(__file__).parents[2]


def run(program, *arguments, environment=None, programs=PROGRAMS, prefix=(), **options):
    environment = {**os.environ, **(environment or {})}
    environment.pop("DJANGO_SETTINGS_MODULE", None)
    return subprocess.run(
        [*prefix, programs / program, *map(str, arguments)],
        env=environment,
        capture_output=True,
        text=True,
        **{"input": "", "timeout": 280, **options},
    )


def botfray(*arguments, **options):
    return run("botfray", *arguments, **options)


def output_of(done):
    assert done.returncode == 0, done.stderr
    return done.stdout


def refusal_of(done, status=1):
    """The one line with which a command refused."""
    assert (done.returncode, done.stderr.count("\n")) == (status, 1), done.stderr
    return done.stderr.strip()


def holding_jobs(folder):
    """Returns a folder for PYTHONPATH, which holds each job at its start while `hold` is there."""
    folder.mkdir()
    (folder / "hold").touch()
    (folder / "sitecustomize.py").write_text("""
import os, sys, time
if "--multiprocessing-fork" in sys.orig_argv:
    here = os.path.dirname(__file__)
    open(f"{here}/held {os.getpid()}", "w").close()
    while os.path.exists(f"{here}/hold"):
        time.sleep(0.02)
""")
    return folder
