"""Compiles the rules with mypyc. pyproject.toml describes the rest of the package.

If they cannot be compiled, the installation goes on, and the same source runs as plain Python.
"""

import os
import runpy
import shutil
import sys
import sysconfig
import tempfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import chdir, suppress
from hashlib import sha256
from importlib.metadata import version
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext

PACKAGE = Path(__file__).resolve().parent / "engine" / "botfray"
compiled = SimpleNamespace(**runpy.run_path(str(PACKAGE / "compiled.py")))

# In every game, what playing a move does not run. Compiling it would only slow the installation.
COLD = (
    *("__init__.py", "game.py", "starter.py", "arrays.py", "search.py", "greedy*.py", "tactics/*"),
    "foresight/*",
    *("odds.py", "descriptions.py", "text_board.py", "views/text.py", "views/choices.py"),
)
# The other modules of rules/ hold the plain values that bots and the site pass around.
SHARED = ("rules/state.py", "rules/history.py", "rules/chance.py", "rules/viewers.py")
OPTIMISATION = "1"
BUILDS_KEPT = 4


def hot_modules() -> list[Path]:
    return [PACKAGE / name for name in SHARED] + [
        path
        for path in map(Path, compiled.source_files())
        if path.is_relative_to(PACKAGE / "games")
        and not any(path.match(pattern) for pattern in COLD)
        and b"from pydantic " not in path.read_bytes()  # its models need their annotations
    ]


def translate(scratch: Path) -> list[Extension]:
    """To C: one library, and after it a small module for each source file, which loads that."""
    from mypyc.build import mypycify

    # scripts/test checks the types. The libraries that they come from are not installed yet.
    flags = ["--config-file=", "--no-site-packages", "--ignore-missing-imports"]
    flags += ["--follow-imports=silent", f"--cache-dir={os.devnull}"]
    with chdir(PACKAGE.parent):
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


class BuildRules(build_ext):
    def build_extensions(self) -> None:
        package = PACKAGE if self.editable_mode else Path(self.build_lib, "botfray")
        target = package / compiled.FOLDER
        with tempfile.TemporaryDirectory(prefix="botfray-") as scratch:
            product = None
            if not compiled.is_switched_off():
                try:
                    product = self.cached_product(Path(scratch))
                except (Exception, SystemExit) as error:  # mypyc exits on code that it refuses
                    self.warn(f"The rules will run as plain Python, several times slower: {error}")
            shutil.rmtree(target, ignore_errors=True)
            if product is not None:
                # The fingerprint comes last, so that half a copy is never taken for a build.
                shutil.copytree(product, target)
                (target / compiled.FINGERPRINT_FILE).write_text(product.name.partition("-")[0])

    def copy_extensions_to_source(self) -> None:
        """`build_extensions` has put them there."""

    def cached_product(self, scratch: Path) -> Path:
        """Named by all that goes into it, so that installing the same rules again is quick."""
        fingerprint = compiled.fingerprint()
        tools = (version("mypy"), sys.version, self.compiler.compiler_so, self.compiler.linker_so)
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

        def build_loader(loader: Extension) -> None:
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


# The extension only stands for what BuildRules makes, and marks the wheel as one platform's.
setup(
    ext_modules=[Extension(compiled.GROUP, [], optional=True)], cmdclass={"build_ext": BuildRules}
)
