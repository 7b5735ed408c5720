"""The examples in docs/, so that tests run the very text that users copy."""

import re
import subprocess
import sys

from tests.rigs.commands import CHECKOUT, PROGRAMS


def example(page, language):
    return re.search(rf"```{language}\n(.*?)```", (CHECKOUT / "docs" / page).read_text(), re.S)[1]


def bare_client(folder):
    """The command of protocol.md's client, in a Python that cannot import Botfray."""
    (folder / "proto").symlink_to(CHECKOUT / "proto")
    compile_messages = example("protocol.md", "sh").replace("python", str(PROGRAMS / "python"))
    subprocess.run(compile_messages, shell=True, cwd=folder, check=True)
    barrier = "import sys; sys.modules['botfray'] = None\n"
    (folder / "client.py").write_text(barrier + example("protocol.md", "python"))
    return [sys.executable, "client.py"]
