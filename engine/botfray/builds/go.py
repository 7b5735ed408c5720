"""The build of a Go bot, from the standard library and its vendored modules alone.

Usage: `python -m botfray.builds.go ENTRY PRODUCT`, in the bot's folder. It is the same on an
author's machine as on a server: no module comes from a cache, and no other toolchain is fetched.
"""

import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

_GO_LINE = re.compile(r"^go[ \t]+(\d+(?:\.\d+)*)\S*", re.MULTILINE)
_MISSING_MODULE = re.compile(
    r"GOPROXY=off|missing go\.sum entry|no required module|cannot find module"
    r"|inconsistent vendoring"
)
_ADVICE = (
    "A build has no network, so it cannot fetch modules. Run `go mod vendor` in your project, and "
    "upload its vendor folder too."
)


def build(entry: Path, product: Path, scratch: Path) -> int:
    """Builds the package that holds `entry`, and returns an exit status."""
    environment = os.environ | {
        "CGO_ENABLED": "0",
        "GO111MODULE": "on",
        "GOENV": "off",
        "GOFLAGS": "",
        "GOMODCACHE": str(scratch / "modules"),
        "GOPATH": str(scratch / "path"),
        "GOPROXY": "off",
        "GONOPROXY": "none",
        "GOSUMDB": "off",
        "GOTOOLCHAIN": "local",
        "GOWORK": "off",
    }
    if not {"HOME", "LOCALAPPDATA", "GOCACHE"} & environment.keys():
        environment["GOCACHE"] = str(scratch / "cache")
    # The compiler's memory counts against the build's, so no more than two run at once.
    command = ["go", "build", "-p=2", "-buildvcs=false", "-trimpath", "-o", str(product)]
    module = next((each for each in entry.parents if (each / "go.mod").is_file()), None)
    if module is None:
        folder, packages = entry.parent, _files_of_program(entry)
    else:
        folder, packages = module, [f"./{entry.parent.relative_to(module).as_posix()}".rstrip(".")]
        (scratch / "go.mod").write_text(_module_file(module, environment), encoding="utf-8")
        is_vendored = (module / "vendor/modules.txt").is_file()
        command += [f"-modfile={scratch / 'go.mod'}", f"-mod={'vendor' if is_vendored else 'mod'}"]
    print("$ go build", *packages, flush=True)
    done = subprocess.run(
        [*command, *packages],
        cwd=folder,
        env=environment,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
    )
    print(done.stdout + done.stderr, end="")
    if done.returncode and _MISSING_MODULE.search(done.stderr):
        print(_ADVICE)
    return done.returncode


def _files_of_program(entry: Path) -> list[str]:
    """Returns the entry and the files beside it, less tests and other programs."""
    others = [
        path
        for path in sorted(entry.parent.glob("*.go"))
        if not path.name.endswith("_test.go") and b"\nfunc main(" not in path.read_bytes()
    ]
    return [f"./{path.name}" for path in dict.fromkeys([entry, *others])]


def _module_file(module: Path, environment: dict[str, str]) -> str:
    """Returns go.mod, changed to ask for no later Go than this one.

    `go mod init` writes the version that its author has, whether or not the code needs it.
    """
    text = (module / "go.mod").read_text("utf-8-sig", "replace")
    said = subprocess.check_output(["go", "version"], env=environment, text=True)
    installed, wanted = re.search(r"go(\d+(?:\.\d+)*)", said), _GO_LINE.search(text)
    if installed and wanted and _numbers(wanted[1]) > _numbers(installed[1]):
        print(f"go.mod asks for Go {wanted[1]}. It is built with Go {installed[1]}.")
        return text.replace(wanted[0], f"go {installed[1]}")
    return text


def _numbers(version: str) -> list[int]:
    return [int(part) for part in version.split(".")]


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(prefix="botfray-") as temporary:
        sys.exit(build(Path(sys.argv[1]), Path(sys.argv[2]).absolute(), Path(temporary)))
