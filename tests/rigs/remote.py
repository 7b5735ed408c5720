"""Runs `botfray connect` in the background, by default as the site's user `alice`."""

import os
import signal
import subprocess
from contextlib import contextmanager

from tests.rigs.commands import PROGRAMS

# It stops at its third decision, in each match that begins while there is a file called "hold".
HOLDS = """
    if self.decisions == 3 and os.path.exists("hold"):
        open("held", "w").close()
        while os.path.exists("hold"):
            time.sleep(0.02)
"""


@contextmanager
def connected(site, folder, *flags, token=None):
    log = folder.with_suffix(".log")
    login = {"BOTFRAY_SERVER": site.url, "BOTFRAY_TOKEN": token or site.alice}
    command = [PROGRAMS / "botfray", "connect", folder, "--game", "tactigonium", *flags]
    with log.open("w") as file:
        process = subprocess.Popen(command, env=os.environ | login, stdout=file, stderr=file)
    process.said = log.read_text
    try:
        yield process
        process.send_signal(signal.SIGTERM)
        process.wait(90)
        assert "Traceback" not in process.said()
    finally:
        process.kill()
        print(process.said())
