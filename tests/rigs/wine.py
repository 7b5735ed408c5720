"""A Windows machine: Wine, with the Windows builds of Python, Node and Java from scripts/test.

Its user's folders have a space in their names, and letters that its code page 1252 lacks.
"""

import os
import re
import shutil
import subprocess
import termios
from contextlib import contextmanager, suppress
from pathlib import Path
from threading import Thread

import psutil

from botfray.referee.journal import printable
from tests.rigs.commands import CHECKOUT, PROGRAMS, output_of
from tests.rigs.service import kill_all
from tests.rigs.stack import is_alive
from tests.rigs.waiting import wait_for

HOME = "Zoë Жук"
_PROGRAMS_OF_OURS = {"botfray.exe", "python.exe", "node.exe", "java.exe", "javac.exe"}


class Windows:
    """Use it in a `with` block. Its commands run in `home`, from a virtual environment there."""

    def __init__(self, folder):
        self.prefix = folder / "wine"
        self.home = self.prefix / "drive_c" / HOME
        self.temp = self.home / "Temp"
        self._scripts = self.home / "env" / "Scripts"
        self.tools = Path(shutil.which("windows-python")).resolve().parent
        folders = [self._scripts, self.tools, self.tools / "Library/lib/jvm/bin"]
        self._environment = {
            "PATH": os.environ["PATH"],
            "HOME": str(folder),
            "LANG": "C.UTF-8",
            "WINEPREFIX": str(self.prefix),
            "WINEDEBUG": "-all",
            # Wine would offer to download .NET and a browser, and open a debugger at a crash.
            "WINEDLLOVERRIDES": "mscoree,mshtml,winedbg.exe,winemenubuilder.exe=",
            "WINEPATH": ";".join(map(self.path, folders)),
        }

    def __enter__(self):
        self.prefix.mkdir()
        try:
            # The server stays, or each command would wait for Wine's services to start.
            self._administer("wineserver", "--persistent=120")
            self._administer("wine", "winecfg", "-v", "win10")
            # numpy needs more of the C library than Wine's own has.
            self._environment["WINEDLLOVERRIDES"] += ";ucrtbase=n,b"
            key = ["HKCU\\Environment", "/f", "/v", "TEMP", "/d", self.path(self.temp)]
            self._administer("wine", "reg", "add", *key)
            self.temp.mkdir(parents=True)
            self._add_random_numbers()
            output_of(self.run(self.tools / "python.exe", "-m", "venv", "--without-pip", "env"))
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        self._administer("wineserver", "--kill", check=False)
        self._administer("wineserver", "--wait")
        # The server may have lost track of a console that was killed as it started.
        kill_all(self._all_processes())
        shutil.rmtree(self.prefix)

    def _administer(self, *command, check=True):
        # With no pipes, which Wine's services would hold open.
        nowhere = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
        subprocess.run(command, env=self._environment, check=check, timeout=200, **nowhere)

    def _add_random_numbers(self):
        """Adds the DLL that Rust code, such as pydantic's, asks for them. Wine 8 lacks it.

        Its one function is another name for RtlGenRandom, so a linker is enough to make it.
        """
        library = self.prefix / "drive_c/windows/system32/bcryptprimitives.dll"
        if not library.exists():
            exports = self.prefix / "exports.def"
            exports.write_text("EXPORTS\nProcessPrng = advapi32.SystemFunction036\n")
            link = ["ld", "-m", "i386pep", "--shared", "--entry", "0", "-o", library, exports]
            subprocess.run(link, check=True)

    def install_botfray(self, url):
        """Installs the wheel at `url` with Windows's pip, which makes botfray.exe.

        Linux's uv fetches the dependencies first, since it is quicker and knows the index.
        """
        fetch = [PROGRAMS / "uv", "pip", "install", "--quiet", "--only-binary", ":all:"]
        fetch += ["--python-platform", "x86_64-pc-windows-msvc", "--python-version", "3.11"]
        fetch += ["--constraint", CHECKOUT / "requirements-dev.txt"]
        fetch += ["--target", self.home / "env/Lib/site-packages"]
        subprocess.run([*fetch, "pip", "pettingzoo", f"botfray @ {url}"], check=True)
        again = ["--force-reinstall", "--no-deps", "--no-index", "--no-compile"]
        output_of(self.python("-m", "pip", "install", *again, url))

    def path(self, path):
        """Returns the name by which Windows knows a file of this machine."""
        drive = self.prefix / "drive_c"
        name = f"C:/{path.relative_to(drive)}" if path.is_relative_to(drive) else f"Z:{path}"
        return name.replace("/", "\\")

    def command(self, program, *arguments, environment=None):
        """Returns the arguments for `subprocess` that start a program."""
        words = [self.path(it) if isinstance(it, Path) else str(it) for it in (program, *arguments)]
        variables = self._environment | (environment or {})
        return {"args": ["wine", *words], "env": variables, "cwd": self.home}

    def run(self, program, *arguments, environment=None, input=""):
        command = self.command(program, *arguments, environment=environment)
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        with subprocess.Popen(**command, **pipes) as process:
            try:
                process.stdin.write(input.encode())
                outputs = wait_for(lambda: _outputs_once_ended(process), "the command", 200)
            finally:
                process.kill()
        texts = [(each or b"").decode().replace("\r\n", "\n") for each in outputs]
        return subprocess.CompletedProcess(process.args, process.returncode, *texts)

    def python(self, *arguments, **options):
        return self.run(self._scripts / "python.exe", *arguments, **options)

    def botfray(self, *arguments, **options):
        return self.run(self._scripts / "botfray.exe", *arguments, **options)

    @contextmanager
    def console(self, *arguments, **options):
        """Runs `botfray` in a console, and yields that."""
        console = Console(self.command(self._scripts / "botfray.exe", *arguments, **options))
        try:
            yield console
        finally:
            print(console.text)
            console.close()

    def processes(self):
        """Returns the running processes of Botfray and of its bots, as Linux sees them."""
        return [each for each in self._all_processes() if each.info["name"] in _PROGRAMS_OF_OURS]

    def _all_processes(self):
        found = []
        for process in psutil.process_iter(["name"]):
            with suppress(psutil.Error):
                if process.environ().get("WINEPREFIX") == str(self.prefix) and is_alive(process):
                    found.append(process)
        return found


def _outputs_once_ended(process):
    """Returns what the process wrote to its two pipes, or None if it is still running."""
    has_ended = process.poll() is not None
    try:
        return process.communicate(timeout=5)
    except subprocess.TimeoutExpired as so_far:
        # Once any process was killed as it started, Wine may hold the pipes open for ever.
        return (so_far.stdout, so_far.stderr) if has_ended else None


class Console:
    """A program on a terminal, of which Wine makes a Windows console."""

    def __init__(self, command):
        self._terminal, theirs = os.openpty()
        termios.tcsetwinsize(theirs, (200, 250))
        command["args"] = ["setsid", "--ctty", *command["args"]]
        self.process = subprocess.Popen(**command, stdin=theirs, stdout=theirs, stderr=theirs)
        os.close(theirs)
        self._output = bytearray()
        self._reader = Thread(target=self._read, daemon=True)
        self._reader.start()

    def _read(self):
        with suppress(OSError):
            while block := os.read(self._terminal, 4096):
                self._output += block

    @property
    def text(self):
        # The console moves the cursor instead of writing spaces.
        text = self._output.decode(errors="replace")
        return printable(re.sub(r"\x1b\[(\d*)C", lambda step: " " * int(step[1] or 1), text))

    def wait_for(self, words):
        wait_for(lambda: words in self.text, repr(words))

    def press_ctrl_c(self):
        os.write(self._terminal, b"\x03")

    def wait(self):
        """Returns the exit status, once all the output is in `text`."""
        status = self.process.wait(90)
        self._reader.join(10)
        return status

    def close(self):
        self.process.kill()
        self.process.wait()
        os.close(self._terminal)
