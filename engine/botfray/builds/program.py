"""Works out the commands that build and run a bot, from its files and its runtime."""

import os
import re
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from botfray.bundles.bundle import Bundle
from botfray.bundles.layouts import python
from botfray.bundles.layouts.project import Project
from botfray.bundles.manifest import Manifest, params_beside
from botfray.bundles.params import defaults_of
from botfray.bundles.recipe import Recipe
from botfray.bundles.runtimes import Runtime, runtimes
from botfray.documents import decode_text, read_document
from botfray.wire import Params

# A virtual machine needs the rest of the memory limit for its code, stacks and compiler.
_HEAP_PERCENT = 70
_EXE = ".exe" if os.name == "nt" else ""


@dataclass(frozen=True)
class Program:
    """A bot's files together with their runtime.

    Its commands must be run in `folder`. Their `built` argument is the path at which the command
    will find the build's product.
    """

    runtime: Runtime
    folder: Path
    entry: str
    is_lone_file: bool = False  # the other files in its folder are not the bot's
    libraries: Path | None = None  # a folder that holds the Python packages which it asked for
    own_recipe: Recipe | None = None  # for an author's own folder, in which none is stored

    @staticmethod
    def from_bundle(bundle: Bundle) -> "Program":
        return Program(runtimes()[bundle.manifest.runtime], bundle.folder, bundle.manifest.entry)

    @staticmethod
    def in_place(folder: Path, manifest: Manifest) -> "Program":
        """Returns the program in an author's own folder, whose manifest has been read."""
        runtime = runtimes()[manifest.runtime]
        folder = folder / manifest.subfolder
        return Program(runtime, folder, manifest.entry, own_recipe=manifest.recipe)

    @staticmethod
    def of_file(runtime: Runtime, path: Path) -> "Program":
        """Returns the program that is one of an author's own files."""
        recipe = Recipe()
        if runtime.layout == "python":
            recipe = python.recipe_for(Project(path.parent, is_unpacked=False), path.name, [])
        recipe = recipe.model_copy(update={"params": params_beside(path)})
        return Program(runtime, path.parent, path.name, is_lone_file=True, own_recipe=recipe)

    @property
    def recipe(self) -> Recipe:
        return self.own_recipe or Recipe.stored_in(self.folder)

    @property
    def params(self) -> Params:
        return defaults_of(self.recipe.params)

    @property
    def sources(self) -> list[str]:
        if self.is_lone_file:
            return [self.entry]
        return list(self.recipe.sources) or self.runtime.sources(self.folder)

    def build_command(self, built: str) -> list[str]:
        return fill_command(
            self.runtime.build,
            {"{sources}": [*map(_as_argument, self.sources)], "{flags}": self.recipe.flags},
            entry=_as_argument(self.entry),
            built=built,
            class_path=self._class_path(),
        )

    def run_command(self, built: str, memory_mb: int) -> list[str]:
        needs_class = any("{main_class}" in word for word in self.runtime.run)
        return fill_command(
            self.runtime.run,
            {"{script}": self._script()},
            class_path=self._class_path(),
            entry=_as_argument(self.entry),
            built=built,
            memory_mb=str(memory_mb),
            heap_mb=str(memory_mb * _HEAP_PERCENT // 100),
            main_class=self._main_class() if needs_class else "",
        )

    def _class_path(self) -> str:
        return os.pathsep.join([".", "lib/*", *self.recipe.class_path])

    def _script(self) -> list[str]:
        """Returns the arguments that make Python run the entry."""
        if (launch := self.recipe.launch) is None:
            return [_as_argument(self.entry)]
        details = (launch.package_folder, launch.package_name, launch.function)
        return ["-P", "-m", "botfray.builds.python_launch", self.entry, *details]

    def _main_class(self) -> str:
        """Returns the full name of a Java entry's class, with the package that it declares."""
        text = decode_text(read_document(self.folder / self.entry))
        package = re.search(r"^[ \t]*package[ \t]+([\w.]+)[ \t]*;", text, re.MULTILINE)
        return _as_argument(f"{package[1] + '.' if package else ''}{Path(self.entry).stem}")


def fill_command(
    words: Sequence[str], lists: Mapping[str, Sequence[str]] | None = None, /, **values: str
) -> list[str]:
    """Returns `words` with each {name} replaced. A word in `lists` becomes those words."""
    values |= {"python": sys.executable, "exe": _EXE, "pathsep": os.pathsep}
    filled: list[str] = []
    for word in words:
        if lists and word in lists:
            filled += lists[word]
        else:
            filled.append(re.sub(r"\{(\w+)\}", lambda name: values.get(name[1], name[0]), word))
    return filled


def _as_argument(file: str) -> str:
    """Returns a file's name in a form that is not read as a flag, or as a file of arguments."""
    return f"./{file}" if file.startswith(("-", "@")) else file
