"""A Python bot's build: `ENTRY SOURCE...`. Only the entry must compile; the rest may be unused."""

import sys
import traceback
from pathlib import Path


def compiles(name: str) -> bool:
    try:
        compile(Path(name).read_bytes(), name, "exec", dont_inherit=True)
    except (SyntaxError, ValueError, RecursionError) as error:
        print("".join(traceback.format_exception_only(error)), end="")
        return False
    return True


if __name__ == "__main__":
    verdicts = {name: compiles(name) for name in dict.fromkeys(sys.argv[1:])}
    print(f"Python files that compile: {sum(verdicts.values())} of {len(verdicts)}.")
    sys.exit(not verdicts[sys.argv[1]])
