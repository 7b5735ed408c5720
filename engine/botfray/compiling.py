"""Compiles the rules with mypyc, for setup.py and for `botfray compile`.

setup.py imports this before anything is installed, so it may import only the build's requirements.
"""

import os
import shutil
import sys
import sysconfig
import tempfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import chdir, suppress
from hashlib import sha256
from importlib.metadata import version
from pathlib import Path
from typing import Any

from setuptools import Distribution, Extension
from setuptools.command.build_ext import build_ext

from botfray import compiled

PACKAGE = Path(compiled.__file__).parent

# In every game, what playing a move does not run. Compiling it would only slow the installation.
COLD = (
    *("__init__.py", "game.py", "starter.py", "search.py", "greedy.py", "tactics/*"),
    *("evaluation/*", "master.py", "master/bot.py"),
    *("odds.py", "descriptions.py", "text.py", "tactics.py", "gestures.py"),
)
# The other modules of rules/ hold the plain values that bots and the site pass around.
SHARED = ("state.py", "history.py", "chance.py", "viewers.py", "array_writers.py")
NOT_SOURCE = (compiled.FOLDER, "__pycache__", ".*")
OPTIMISATION = "1"
BUILDS_KEPT = 4


def hot_modules() -> list[Path]:
    return [PACKAGE / "rules" / name for name in SHARED] + [
        path
        for path in map(Path, compiled.source_files())
        if path.is_relative_to(PACKAGE / "games")
        and not any(path.match(pattern) for pattern in COLD)
        and b"from pydantic " not in path.read_bytes()  # its models need their annotations
    ]


def translate(scratch: Path) -> list[Any]:
    """Translates the rules to C. Returns one library, then a small loader for each module."""
    from mypyc.build import mypycify

    # scripts/test checks the types. The libraries that they come from are not installed yet.
    flags = ["--config-file=", "--no-site-packages", "--ignore-missing-imports"]
    flags += ["--follow-imports=silent", f"--cache-dir={os.devnull}"]
    # It reads a copy, since mypy would take the rest of site-packages for part of the project.
    shutil.copytree(PACKAGE, scratch / "source/botfray", ignore=shutil.ignore_patterns(*NOT_SOURCE))
    with chdir(scratch / "source"):
        return mypycify(
            flags + [str(path.relative_to(PACKAGE.parent)) for path in hot_modules()],
            opt_level=OPTIMISATION,
            debug_level="0",
            multi_file=True,
            group_name=compiled.GROUP,
            target_dir=str(scratch),
        )


def in_batches(sources: list[str], count: int, scratch: Path) -> list[str]:
    """Joins the modules' C files, since each alone spends most of its time on the same headers."""
    modules = [source for source in sources if Path(source).name.startswith("__native_botfray")]
    modules.sort(key=os.path.getsize)
    batches = [scratch / f"batch{number}.c" for number in range(count)]
    for number, batch in enumerate(batches):
        batch.write_text("".join(f'#include "{source}"\n' for source in modules[number::count]))
    return [*map(str, batches), *(source for source in sources if source not in modules)]


def cache_folder() -> Path | None:
    with suppress(OSError, RuntimeError):
        folder = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "botfray/rules")
        folder.mkdir(parents=True, exist_ok=True)
        if os.access(folder, os.W_OK):
            return folder
    return None


def placeholder() -> Extension:
    """Returns an extension that stands for the build, and marks a wheel as one platform's."""
    return Extension(compiled.GROUP, [], optional=True)


def compile_in_place() -> None:
    """Compiles the rules of this installation. Raises whatever the compiler does."""

    class BuildInPlace(BuildRules):
        def build_extensions(self) -> None:
            self.place_product(PACKAGE / compiled.FOLDER)

    command = BuildInPlace(Distribution({"ext_modules": [placeholder()]}))
    command.ensure_finalized()
    command.run()


class BuildRules(build_ext):
    def build_extensions(self) -> None:
        package = PACKAGE if self.editable_mode else Path(self.build_lib, "botfray")
        shutil.rmtree(package / compiled.FOLDER, ignore_errors=True)
        if not compiled.is_switched_off():
            try:
                self.place_product(package / compiled.FOLDER)
            except (Exception, SystemExit) as error:  # mypyc exits on code that it refuses
                self.warn(f"The rules will run as plain Python, several times slower: {error}")

    def place_product(self, target: Path) -> None:
        with tempfile.TemporaryDirectory(prefix="botfray-") as scratch:
            product = self.cached_product(Path(scratch))
            shutil.rmtree(target, ignore_errors=True)
            # The fingerprint comes last, so that half a copy is never taken for a build.
            shutil.copytree(product, target, dirs_exist_ok=True)
            (target / compiled.FINGERPRINT_FILE).write_text(product.name.partition("-")[0])

    def copy_extensions_to_source(self) -> None:
        """Does nothing, since `build_extensions` has already put them in place."""

    def cached_product(self, scratch: Path) -> Path:
        """Returns the folder of a build, which is cached so that installing again is quick."""
        fingerprint = compiled.fingerprint()
        # Microsoft's compiler has no such commands.
        commands = [getattr(self.compiler, name, "") for name in ("compiler_so", "linker_so")]
        tools = (version("mypy"), sys.version, *commands)
        recipe = sha256(repr(tools).encode() + Path(__file__).read_bytes()).hexdigest()
        cache = cache_folder() or scratch
        product = cache / f"{fingerprint}-{recipe[:16]}"
        if not product.exists():
            self.compile_rules(scratch)
            if fingerprint != compiled.fingerprint():
                raise RuntimeError("They were edited while they were being compiled.")
            with tempfile.TemporaryDirectory(dir=cache) as nearby:
                shutil.move(scratch / "product", nearby)
                with suppress(OSError):  # another installation was quicker
                    Path(nearby, "product").rename(product)
        os.utime(product)
        for old in sorted(cache.glob("*-*"), key=os.path.getmtime)[:-BUILDS_KEPT]:
            shutil.rmtree(old, ignore_errors=True)
        return product

    def compile_rules(self, scratch: Path) -> None:
        def compile_file(source: str, extension: Extension) -> Any:
            return self.compiler.compile(
                [source],
                str(scratch / "objects"),
                include_dirs=extension.include_dirs,
                extra_postargs=[flag for flag in extension.extra_compile_args if flag != "-Werror"],
            )[0]

        def link(objects: list[str], name: str) -> None:
            path = scratch / "product" / (name + sysconfig.get_config_var("EXT_SUFFIX"))
            self.compiler.link_shared_object(objects, str(path))

        def build_loader(loader: Any) -> None:
            link([compile_file(loader.sources[0], loader)], loader.name.replace(".", "/"))

        # First, so that a machine with no compiler, or no Python.h, does not wait for mypyc.
        (scratch / "probe.c").write_text("#include <Python.h>\n")
        compile_file(str(scratch / "probe.c"), Extension("probe", []))
        library, *loaders = translate(scratch / "c")
        library.include_dirs.append(str(scratch.joinpath("c", *library.name.split(".")[:-1])))
        jobs = min(os.cpu_count() or 1, 8)
        with ThreadPoolExecutor(jobs) as pool:
            batches = in_batches(library.sources, jobs, scratch)
            objects = pool.map(lambda source: compile_file(source, library), batches)
            built = [pool.submit(build_loader, loader) for loader in loaders]
            link(list(objects), library.name.rpartition(".")[2])
            for each in built:
                each.result()
