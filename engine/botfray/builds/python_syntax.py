"""The build of a Python bot, which only checks its syntax.

Usage: `python -m botfray.builds.python_syntax ENTRY SOURCE...`. It fails only if the entry does not
compile, since the bot may never import the other files.
"""

import sys
import traceback
from pathlib import Path

# Compiling can take 700 times a file's size in memory. The trial shows whether a larger one runs.
MAX_CHECKED_BYTES = 1_000_000


def compiles(name: str) -> bool:
    try:
        compile(Path(name).read_bytes(), name, "exec", dont_inherit=True)
    # The parser raises MemoryError at source that is nested too deeply.
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        print("".join(traceback.format_exception_only(error)), end="")
        return False
    return True


if __name__ == "__main__":
    verdicts = {}
    for name in dict.fromkeys(sys.argv[1:]):
        if Path(name).stat().st_size > MAX_CHECKED_BYTES:
            print(f"{name} was not checked, since it is over {MAX_CHECKED_BYTES:,} bytes.")
        else:
            verdicts[name] = compiles(name)
    print(f"Python files that compile: {sum(verdicts.values())} of {len(verdicts)}.")
    sys.exit(not verdicts.get(sys.argv[1], True))
