"""Says why files that may well be a bot cannot be run."""

from collections import Counter
from collections.abc import Iterable, Mapping
from pathlib import PurePosixPath

from botfray.bundles.runtimes import Runtime

_AS_BINARY = "Otherwise, upload a static Linux program under the name `bot`."
_AS_JAR = "Build a runnable jar that holds its libraries too, and upload that."
_AS_REMOTE = "A bot in any language can also play from your own machine, as a remote bot."
_LANGUAGES = {
    ".c": ("C", "Rename your .c files to .cpp, which most C compiles as."),
    ".cs": ("C#", _AS_BINARY),
    ".fs": ("F#", _AS_BINARY),
    ".hs": ("Haskell", _AS_BINARY),
    ".ml": ("OCaml", _AS_BINARY),
    ".zig": ("Zig", _AS_BINARY),
    ".nim": ("Nim", _AS_BINARY),
    ".swift": ("Swift", _AS_BINARY),
    ".dart": ("Dart", _AS_BINARY),
    ".pas": ("Pascal", _AS_BINARY),
    ".kt": ("Kotlin", _AS_JAR),
    ".scala": ("Scala", _AS_JAR),
    ".clj": ("Clojure", _AS_JAR),
    ".groovy": ("Groovy", _AS_JAR),
    ".ts": ("TypeScript", "Compile it with `tsc`, and upload the JavaScript too."),
    ".rb": ("Ruby", _AS_REMOTE),
    ".php": ("PHP", _AS_REMOTE),
    ".lua": ("Lua", _AS_REMOTE),
    ".pl": ("Perl or Prolog", _AS_REMOTE),
    ".jl": ("Julia", _AS_REMOTE),
    ".r": ("R", _AS_REMOTE),
    ".m": ("MATLAB or Objective-C", _AS_REMOTE),
    ".ex": ("Elixir", _AS_REMOTE),
}
_NOT_SOURCE = {
    ".ipynb": (
        "is a notebook, which cannot be run as a bot. Export it as a Python script "
        "(`jupyter nbconvert --to script`), and upload that."
    ),
    ".exe": "is a program for Windows, and bots run on Linux. Upload its source.",
    ".class": "is compiled Java. Upload the .java files, or a runnable jar.",
    ".pyc": "is compiled Python. Upload the .py files.",
    ".whl": "is a built package. Upload the project that it was built from.",
    ".7z": "is a 7z archive. Send a zip, a tar or a tar.gz.",
    ".rar": "is a RAR archive. Send a zip, a tar or a tar.gz.",
}


def why_unsupported(paths: Iterable[str], table: Mapping[str, Runtime]) -> str:
    """Returns what the files are and what to send instead, or "" if that is not known."""
    supported = {suffix for runtime in table.values() for suffix in runtime.suffixes}
    examples: dict[str, str] = {}
    counts: Counter[str] = Counter()
    for path in paths:
        name = PurePosixPath(path.lower())
        if name.suffix == ".txt" and PurePosixPath(name.stem).suffix in supported:
            return f"{path} ends in .txt, which Windows may hide. Rename it to {path[:-4]}."
        if name.suffix not in supported:
            examples.setdefault(name.suffix, path)
            counts[name.suffix] += 1
    for suffix, _ in counts.most_common():
        if suffix in _LANGUAGES:
            language, advice = _LANGUAGES[suffix]
            offered = ", ".join(runtime.title for runtime in table.values() if runtime.build)
            return (
                f"{examples[suffix]} is written in {language}, which has no runtime here. "
                f"There are runtimes for {offered}. {advice}"
            )
    return next((f"{examples[key]} {why}" for key, why in _NOT_SOURCE.items() if key in counts), "")
