"""Lets a bot import its own libraries and the provided ones, and hides all else that is installed.

So a bot finds the same libraries on its author's machine as on any worker. This is no guard, since
the hidden files can still be read. Python runs it as it starts, so it imports very little.
"""

import os
import site
import sys
from importlib import machinery
from types import ModuleType

LIBRARIES_VARIABLE = "BOTFRAY_LIBRARY_FOLDER"
MODULES_VARIABLE = "BOTFRAY_PROVIDED_MODULES"


class _OnlyProvided:
    """The finder for one entry of `sys.path`, which finds only the modules in `provided`."""

    def __init__(self, entry: str, provided: set[str]) -> None:
        self._finder = machinery.FileFinder(
            entry,
            (machinery.ExtensionFileLoader, machinery.EXTENSION_SUFFIXES),
            (machinery.SourceFileLoader, machinery.SOURCE_SUFFIXES),
        )
        self._provided = provided

    def find_spec(self, name: str, target: ModuleType | None = None) -> machinery.ModuleSpec | None:
        return self._finder.find_spec(name, target) if name in self._provided else None


def _is_standard(entry: str) -> bool:
    is_inside = entry.startswith((sys.base_prefix, sys.base_exec_prefix))
    return is_inside and "site-packages" not in entry and "dist-packages" not in entry


def _limit_imports(libraries: str, provided: set[str]) -> None:
    standard = [entry for entry in sys.path if _is_standard(entry)]
    installed = [entry for entry in sys.path if entry not in standard and os.path.isdir(entry)]  # noqa: PTH112
    for entry in installed:
        sys.path_importer_cache[entry] = _OnlyProvided(entry, provided)
    sys.path[:] = standard
    if libraries:
        site.addsitedir(libraries)  # which also reads the .pth files that some wheels rely on
    sys.path += installed


if __name__ == "sitecustomize" and MODULES_VARIABLE in os.environ:
    _limit_imports(os.environ[LIBRARIES_VARIABLE], set(os.environ[MODULES_VARIABLE].split()))
