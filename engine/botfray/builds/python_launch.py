"""Starts a Python bot that is a package, or whose modules are not beside its entry.

Usage: `python -P -m botfray.builds.python_launch ENTRY PACKAGE_FOLDER PACKAGE_NAME FUNCTION`, in
the bot's folder. The last three are as in `botfray.bundles.recipe.Launch`, and may be empty.
"""

import runpy
import sys
from importlib import import_module
from importlib.machinery import ModuleSpec
from importlib.util import find_spec, module_from_spec, spec_from_file_location
from pathlib import Path

_SPARE_NAME = "bot_package"


def launch(entry: Path, package_folder: str, name: str, function: str) -> None:
    sys.argv = [str(entry)]
    if not name:
        sys.path[:0] = [str(entry.parent)]
    # These come last, so that a module in a package, such as types.py, hides nothing.
    top = Path(package_folder).absolute()
    others = [Path.cwd(), Path("src").absolute(), entry.parent]
    if package_folder == "." and find_spec(name):
        name = _SPARE_NAME  # its name was a guess, and is that of a library
    sys.path += map(str, [top.parent, *others] if package_folder not in ("", ".") else others)
    if not name:
        names = runpy.run_path(str(entry), run_name=entry.stem if function else "__main__")
        if function:
            names[function]()
        return
    parts = entry.relative_to(top).with_suffix("").parts
    module = ".".join([name, *parts]).removesuffix(".__init__")
    _import_package(name, top, as_main=module == name and not function)
    if function:
        getattr(import_module(module), function)()
    elif module != name:
        runpy.run_module(module, run_name="__main__", alter_sys=True)


def _import_package(name: str, folder: Path, *, as_main: bool) -> None:
    """Imports a folder under a name, which need not be the folder's own."""
    code = folder / "__init__.py"
    spec = spec_from_file_location(name, code) if code.exists() else ModuleSpec(name, None)
    assert spec is not None
    spec.submodule_search_locations = [str(folder)]
    package = sys.modules[name] = module_from_spec(spec)
    if as_main:
        package.__name__ = "__main__"
    if code.exists():
        exec(compile(code.read_bytes(), code, "exec"), vars(package))


if __name__ == "__main__":
    launch(Path(sys.argv[1]).absolute(), *sys.argv[2:5])
