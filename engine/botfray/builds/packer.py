"""Runs a build command, and writes its product to a descriptor as a zip.

Usage: `python -m botfray.builds.packer DESCRIPTOR FOLDER COMMAND...`. Because the product leaves
this way, a build in the sandbox needs no writable folder of the host's.
"""

import os
import subprocess
import sys
import zipfile
from pathlib import Path


def pack(descriptor: int, built: Path, command: list[str]) -> int:
    """Runs `command`, zips `built` if it succeeded, and returns a shell's exit status for it."""
    if sys.platform == "win32":
        import msvcrt

        # A child inherits handles there, and no descriptors.
        descriptor = msvcrt.open_osfhandle(descriptor, os.O_WRONLY)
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
