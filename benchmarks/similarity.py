"""How well the report on similar code tells copies from independent work, and what it costs.

Usage: python -m benchmarks.similarity [TEAMS[xKILOBYTES]...]

Quality is measured on the model-written bots in tests/rigs/class_bots.txt, each on its starter. For
the cost, each team has the Python starter and functions from Python's own library and Django, and
one team in twenty has a disguised copy of another's. Past about 6 MB in all, functions are dealt
again, so teams really do share code and only the time and the memory mean anything. Needs Linux.
"""

import ast
import re
import resource
import sys
import sysconfig
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import cycle
from pathlib import Path
from random import Random

from benchmarks import filled_site  # noqa: F401 (starts Django)

# isort: split
import django

from botfray_workers.code_matching.tokens import language_of
from botfray_workers.similarity import compare, given_code
from tests.rigs import class_bots as bots
from tests.rigs.class_bots import SAMPLES, on_starter

DISGUISES = {
    "renamed": lambda language, code: on_starter(language, bots.renamed(code)),
    "also reordered, retuned, laid out anew": lambda language, code: on_starter(
        language, bots.disguised(language, code)
    ),
    "also split into files": bots.split_up,
    "disguised, a dead line in 5": lambda language, code: on_starter(
        language, bots.disguised(language, bots.padded(language, code, 5))
    ),
    "disguised, a dead line in 2": lambda language, code: on_starter(
        language, bots.disguised(language, bots.padded(language, code, 2))
    ),
}


def ranked(teams: list[dict[str, str]], watch: Callable[[], None] = lambda: None) -> list[dict]:
    files = (
        (number, [each for each in bots.encoded(team).items() if language_of(each[0])])
        for number, team in enumerate(teams)
    )
    return compare(given_code(bots.GAME), files, watch)["pairs"]


def figures(pair: dict | None) -> str:
    return f"score {pair['score']:.2f}, share {max(pair['shares']):.0%}" if pair else "not listed"


def quality() -> None:
    originals, count = [bots.sample(name) for name in SAMPLES], len(SAMPLES)
    innocent = ranked(originals)
    print(f"{count} independent bots: {len(innocent)} pairs are listed")
    print(f"  the highest: {figures(innocent[0] if innocent else None)}")
    for name, disguise in DISGUISES.items():
        pairs = ranked(originals + [disguise(*each) for each in SAMPLES.values()])
        copies = [each for each in pairs if each["versions"][1] - each["versions"][0] == count]
        other = next((each for each in pairs if each not in copies), None)
        above = sum(not other or each["score"] > other["score"] for each in copies)
        print(f"{name}: {len(copies)} of {count} listed, {above} above every other pair")
        print(f"  the median: {figures(copies[len(copies) // 2] if copies else None)}")
        print(f"  the lowest: {figures(copies[-1] if copies else None)}")
        print(f"  the highest other pair: {figures(other)}")


def functions() -> Iterator[str]:
    """Yields functions that people wrote, in a fixed random order, and then again."""
    found = set()
    for home in (Path(sysconfig.get_path("stdlib")), Path(django.__file__).parent):
        for path in home.rglob("*.py"):
            if {"site-packages", "test", "tests"}.isdisjoint(path.relative_to(home).parts):
                nodes = ast.walk(ast.parse(path.read_bytes()))
                found |= {ast.unparse(each) for each in nodes if isinstance(each, ast.FunctionDef)}
    # The disguises cannot tell code from the inside of a string.
    plain = sorted(
        each for each in found if len(each) < 3000 and not {"\\", "{"} & set(each) and _bears(each)
    )
    Random(1).shuffle(plain)
    print(f"{sum(map(len, plain)) / 1e6:.1f} MB of functions to deal out")
    return cycle(plain)


def _bears(function: str) -> bool:
    try:
        bots.disguised("python", function)
    except SyntaxError:
        return False
    return True


def child_peaks() -> Iterator[int]:
    """Yields the child's peak memory in kB. `getrusage` would count ours, from before its exec."""
    for child in Path("/proc/thread-self/children").read_text().split():
        with suppress(OSError):
            yield from map(
                int, re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{child}/status").read_text())
            )


def cost(source: Iterator[str], teams: int, kilobytes: int) -> None:
    copies, written = teams // 20, []
    for _ in range(teams - copies):
        parts, size = [], 0
        while size < 1000 * kilobytes:
            parts.append(next(source))
            size += len(parts[-1])
        written.append(parts)
    written += [[bots.disguised("python", each) for each in own[::-1]] for own in written[:copies]]
    files = [on_starter("python", "\n\n".join(parts)) for parts in written]
    before, start = resource.getrusage(resource.RUSAGE_CHILDREN), time.monotonic()
    peaks = [0]
    pairs = ranked(files, lambda: peaks.extend(child_peaks()))
    seconds, after = time.monotonic() - start, resource.getrusage(resource.RUSAGE_CHILDREN)
    planted = [[number, teams - copies + number] for number in range(copies)]
    first = sum(each["versions"] in planted for each in pairs[:copies])
    other = next((each for each in pairs if each["versions"] not in planted), None)
    print(
        f"{teams} teams of {kilobytes} kB: {seconds:.1f} s, "
        f"{after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime:.1f} s of CPU, "
        f"{max(peaks) // 1024} MB at the peak. {first} of the first {copies} pairs are the copies. "
        f"The highest other pair: {figures(other)}"
    )


if __name__ == "__main__":
    quality()
    dealt = functions()
    for size in sys.argv[1:] or ["40", "500"]:
        teams, _, kilobytes = size.partition("x")
        cost(dealt, int(teams), int(kilobytes or 10))
