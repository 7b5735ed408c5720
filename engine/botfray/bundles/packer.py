"""Runs a build, and passes its product out as a zip: `DESCRIPTOR FOLDER COMMAND...`.

So a build in the sandbox needs no writable folder of the host's.
"""

import os
import subprocess
import sys
import zipfile
from pathlib import Path


def pack(descriptor: int, built: Path, command: list[str]) -> int:
    built.mkdir(exist_ok=True)
    status = subprocess.call(command)
    if status == 0:
        with os.fdopen(descriptor, "wb") as file, zipfile.ZipFile(file, "w") as archive:
            # Unpacking would otherwise take a lone package's folder for a wrapper.
            archive.writestr(".built", "")
            for path in built.rglob("*"):
                archive.write(path, path.relative_to(built))
    return status if status >= 0 else 128 - status


if __name__ == "__main__":
    sys.exit(pack(int(sys.argv[1]), Path(sys.argv[2]), sys.argv[3:]))
