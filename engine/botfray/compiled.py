"""Puts the rules that mypyc compiled in place of their source, while the two still agree.

The build lies in a folder of its own, where Python would not find it. So whatever goes wrong here,
it is the source that runs. `compiling` makes the build, and imports this before anything is
installed: it may import only the standard library.
"""

import os
import sys
from collections.abc import Sequence
from functools import cache
from importlib import import_module
from importlib.machinery import EXTENSION_SUFFIXES, ExtensionFileLoader, ModuleSpec

SWITCH = "BOTFRAY_COMPILED"
FOLDER = "_compiled"
GROUP = f"botfray.{FOLDER}.rules"
FINGERPRINT_FILE = "fingerprint.txt"
# mypyc copies constants from module to module, so one that is not compiled can outdate the build.
SOURCE_FOLDERS = ("rules", "games")

# os.path, since every bot's start-up would pay for importing pathlib.
_PACKAGE = os.path.dirname(__file__)
_PREFIXES = tuple(f"botfray.{folder}." for folder in SOURCE_FOLDERS)


def is_switched_off() -> bool:
    return os.environ.get(SWITCH, "").strip().lower() in ("0", "off", "no", "false")


def fingerprint() -> str:
    """Returns a hash of the rules' source and the kind of Python. Files' times could mislead."""
    from hashlib import sha256

    digest = sha256(EXTENSION_SUFFIXES[0].encode())
    for path in source_files():
        with open(path, "rb", buffering=0) as file:
            digest.update(os.fsencode(path.removeprefix(_PACKAGE)) + b"\0" + file.read())
    return digest.hexdigest()


def source_files() -> list[str]:
    found = []
    for top in SOURCE_FOLDERS:
        for folder, below, names in os.walk(os.path.join(_PACKAGE, top)):
            below[:] = [name for name in below if name.isidentifier() and name != "__pycache__"]
            found += [
                os.path.join(folder, name)
                for name in names
                if name.endswith(".py") and name.removesuffix(".py").isidentifier()
            ]
    return sorted(found)


@cache
def why_plain() -> str | None:
    """Returns why the rules run as plain Python, or None. It is cached, so builds never mix."""
    if is_switched_off():
        return f"{SWITCH} is off"
    try:
        with open(os.path.join(_PACKAGE, FOLDER, FINGERPRINT_FILE)) as file:
            built_from = file.read()
    except FileNotFoundError:
        return "the installation did not compile them"
    # A site's client comes with the site's own build, whatever machine it is installed on.
    if not os.path.exists(os.path.join(_PACKAGE, FOLDER, f"rules__mypyc{EXTENSION_SUFFIXES[0]}")):
        return "they were compiled for another system or another version of Python"
    if built_from != fingerprint():
        return "they have changed since they were compiled"
    try:
        import_module(f"{GROUP}__mypyc")
    except ImportError as error:
        return f"the compiled ones do not load: {error}"
    return None


def summary() -> str:
    reason = why_plain()
    if reason is None:
        return "rules compiled with mypyc"
    advice = "" if is_switched_off() else "; `botfray compile` makes them several times faster"
    return f"rules in plain Python: {reason}{advice}"


class Finder:
    """An import hook that finds the compiled modules in place of their source."""

    @staticmethod
    def find_spec(
        name: str, path: Sequence[str] | None = None, target: object = None
    ) -> ModuleSpec | None:
        if not name.startswith(_PREFIXES):
            return None
        file = os.path.join(_PACKAGE, FOLDER, *name.split(".")) + EXTENSION_SUFFIXES[0]
        if not os.path.exists(file) or why_plain():
            return None
        return ModuleSpec(name, ExtensionFileLoader(name, file), origin=file)


def install() -> None:
    sys.meta_path.insert(0, Finder)
