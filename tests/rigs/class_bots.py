"""A class's bots for the report on similar code, and ways to disguise a copy of one."""

import ast
import keyword
import re
import tempfile
from pathlib import Path
from random import Random

from botfray import games
from botfray.bundles.runtimes import runtimes
from botfray.starters import starter_files
from botfray_arena.accounts.teams import acting_account
from botfray_arena.bots.submission import submit_version
from tests.rigs.arena import finish
from tests.rigs.contests import enrol, make_contest

GAME = games.get("tactigonium")
_, *_parts = re.split(
    r"^==== (\w+) (\w+)\n", Path(__file__).with_suffix(".txt").read_text(), flags=re.M
)
# By name, the language and what the team added to its starter.
SAMPLES = {_parts[at + 1]: (_parts[at], _parts[at + 2]) for at in range(0, len(_parts), 3)}

_RESERVED = re.compile(
    "|".join(keyword.kwlist)
    + "|let|const|function|constructor|this|new|null|of|true|false|int|double|bool|boolean|void"
    "|long|struct|static|private|final|uint64_t|fn|mut|match|usize|[iuf](8|32|64)|func|var|range"
    "|map|chan|go|float64|switch|case|f"
)
_WORD = re.compile(r"\b[A-Za-z_]\w*")


def entry_of(language):
    return runtimes()[language].entries[0]


def on_starter(language, added=""):
    """Returns the files of a starter, with this code at the end of its main file."""
    files = starter_files(GAME, language, "mybot")
    files[entry_of(language)] += f"\n\n{added}"
    return files


def sample(name):
    return on_starter(*SAMPLES[name])


def renamed(code):
    """Gives every variable, function, class and field another name."""
    names = {}

    def other(found):
        if _RESERVED.fullmatch(found[0]):
            return found[0]
        return names.setdefault(found[0], f"{'Q' if found[0][0].isupper() else 'q'}{len(names)}")

    return _WORD.sub(other, code)


def blocks_of(code):
    return re.split(r"\n\n+(?=\S)", code.strip())


def reordered(code):
    return "\n\n".join(reversed(blocks_of(code))) + "\n"


def laid_out_anew(language, code):
    """Changes the spacing and the line breaks, and adds comments."""
    if language == "python":
        code = re.sub(
            r"(?m)^( *)(def .*:)$", r'\1\2\n\1    """Ours."""', ast.unparse(ast.parse(code))
        )
        return re.sub(r"(?m)^( *)(for|return) ", r"\1# Our own idea.\n\1\2 ", code) + "\n"
    code = code.replace(", ", ",\n        ").replace(" = ", "=")
    return code.replace("{\n", "{ // Our own idea.\n\n")


def retuned(code):
    return re.sub(r"(?<![\w.])\d+\b", lambda found: str(int(found[0]) + 1), code)


def padded(language, code, every):
    """Puts a statement that does nothing before about one line in so many."""
    rng, lines = Random(every), []
    for line in code.split("\n"):
        indent = re.match(r"\s*", line)[0]
        if (
            indent
            and not re.match(r"\s*(el|except|case|def|\}|\()", line)
            and rng.random() < 1 / every
        ):
            lines.append(f"{indent}unused = 0{';' * (language != 'python')}")
        lines.append(line)
    return "\n".join(lines)


def disguised(language, code):
    return laid_out_anew(language, retuned(reordered(renamed(code))))


def split_up(language, code):
    """Returns a starter's files, with each function of the code disguised in a file of its own."""
    suffix = Path(entry_of(language)).suffix
    return on_starter(language) | {
        f"parts/part{number}{suffix}": disguised(language, block)
        for number, block in enumerate(blocks_of(code))
    }


def encoded(files, encoding="utf-8", newline="\n"):
    return {path: text.replace("\n", newline).encode(encoding) for path, text in files.items()}


def upload(user, contest, files):
    """Uploads these paths and bytes for the user's team, as a version that passes its trial."""
    with tempfile.TemporaryDirectory() as scratch:
        for path, data in files.items():
            Path(scratch, path).parent.mkdir(parents=True, exist_ok=True)
            Path(scratch, path).write_bytes(data)
        owner = acting_account(user, contest=contest.slug)
        version = submit_version(user, Path(scratch), owner=owner, name="mybot", game=GAME.id)
    finish(version.entries.get().trial)
    return version


def small_class(organiser, **values):
    """Returns a contest, and its versions by team. Blue has a disguised copy of red's bot."""
    contest = make_contest(organiser, **values)
    ann, ben, cat, dan = enrol(contest, red=["ann"], blue=["ben"], green=["cat"], gold=["dan"])
    copy = split_up("python", SAMPLES["tree"][1])
    return contest, {
        "red": upload(ann, contest, encoded(sample("tree"))),
        "blue": upload(ben, contest, encoded(copy, "utf-16", "\r\n")),
        "green": upload(cat, contest, encoded(sample("minimax"))),
        "gold": upload(dan, contest, encoded(on_starter("python"))),
    }
