"""A bot's files with their runtime: the commands that build and run them."""

import re
from dataclasses import dataclass
from pathlib import Path

from botfray.bundles.runtimes import Runtime, as_argument, fill
from botfray.documents import decode_text, read_document

# A virtual machine needs the rest of the memory limit for its code, stacks and compiler.
_HEAP_PERCENT = 70


@dataclass(frozen=True)
class Program:
    """Commands run in `folder`. Their `built` is where they will find the build's product."""

    runtime: Runtime
    folder: Path
    entry: str
    is_lone_file: bool = False  # the other files in its folder are not the bot's

    @property
    def sources(self) -> list[str]:
        return [self.entry] if self.is_lone_file else self.runtime.sources(self.folder)

    def build_command(self, built: str) -> list[str]:
        return fill(self.runtime.build, self.sources, entry=as_argument(self.entry), built=built)

    def run_command(self, built: str, memory_mb: int) -> list[str]:
        return fill(
            self.runtime.run,
            entry=as_argument(self.entry),
            built=built,
            memory_mb=str(memory_mb),
            heap_mb=str(memory_mb * _HEAP_PERCENT // 100),
            main_class=self._main_class(),
        )

    def _main_class(self) -> str:
        text = decode_text(read_document(self.folder / self.entry))
        package = re.search(r"^[ \t]*package[ \t]+([\w.]+)[ \t]*;", text, re.MULTILINE)
        return as_argument(f"{package[1] + '.' if package else ''}{Path(self.entry).stem}")
