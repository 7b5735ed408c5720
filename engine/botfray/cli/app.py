"""Runs a command so that every refusal is one line and an exit status, never a traceback."""

import errno
import io
import os
import re
import shlex
import signal
import sys
import threading
from pathlib import Path

import typer

from botfray.errors import BotfrayError, NoGameError, UsageError

if sys.platform == "win32":
    _ENDINGS = (signal.SIGTERM, signal.SIGBREAK)
else:
    _ENDINGS = (signal.SIGTERM, signal.SIGHUP)


def make_app(summary: str) -> typer.Typer:
    return typer.Typer(
        help=summary,
        no_args_is_help=True,
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
    )


def run_app(app: typer.Typer) -> None:
    # Unwind as on Ctrl-C, so that bots are stopped and scratch folders removed.
    for ending in _ENDINGS:
        if signal.getsignal(ending) is signal.SIG_DFL:
            signal.signal(ending, _interrupt)
    sys.unraisablehook = _repeat_lost_interrupt
    _configure_streams()
    try:
        sys.exit(app(standalone_mode=False))
    except NoGameError as error:
        _stop(f"{error} Add --game to choose one.", 1)
    except BotfrayError as error:
        _stop(str(error), 2 if isinstance(error, UsageError) else 1)
    except typer.Abort:
        sys.exit(130)
    except OSError as error:
        if _is_broken_pipe(error):
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            sys.exit(1)
        _stop(f"{error.filename}: {error.strerror}." if error.filename else str(error), 1)
    except typer.TyperException as error:
        _stop(error.format_message(), error.exit_code)


def quoted(path: Path) -> str:
    """Returns a path as it must be typed in this system's shells."""
    if sys.platform != "win32":
        return shlex.quote(str(path))
    # Double quotes are the only ones that both cmd and PowerShell know.
    return str(path) if re.fullmatch(r"[\w.:\\-]+", str(path)) else f'"{path}"'


def _configure_streams() -> None:
    if sys.platform == "win32" and "PYTHONIOENCODING" not in os.environ:
        # A console takes any text, but a file or a pipe would get the ANSI code page. PowerShell
        # may put a byte order mark before what it pipes to us.
        encodings = {sys.stdin: "utf-8-sig", sys.stdout: "utf-8", sys.stderr: "utf-8"}
        for stream, encoding in encodings.items():
            if isinstance(stream, io.TextIOWrapper) and not stream.isatty():
                stream.reconfigure(encoding=encoding, errors="backslashreplace")
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A name in another script must not crash a terminal that has only ASCII.
        sys.stdout.reconfigure(errors="backslashreplace")


def _is_broken_pipe(error: OSError) -> bool:
    # Windows reports a write to a closed pipe as an invalid argument.
    on_windows = sys.platform == "win32" and error.errno == errno.EINVAL and not error.filename
    return on_windows or isinstance(error, BrokenPipeError)


def _interrupt(*_: object) -> None:
    # It goes through SIGINT's current handler, since an event loop has one that stops it tidily.
    if not callable(signal.getsignal(signal.SIGINT)):
        raise KeyboardInterrupt
    signal.raise_signal(signal.SIGINT)


def _repeat_lost_interrupt(unraisable: "sys.UnraisableHookArgs") -> None:
    """Interrupts again if Python dropped the interrupt, as it does inside a finaliser."""
    if not isinstance(unraisable.exc_value, KeyboardInterrupt):
        sys.__unraisablehook__(unraisable)
        return
    # It must come a moment later, since one raised in this hook is dropped too.
    timer = threading.Timer(0.05, _signal_main_thread, [threading.get_ident()])
    timer.daemon = True
    timer.start()


def _signal_main_thread(thread: int) -> None:
    # A shell's background job ignores SIGINT.
    number = signal.SIGINT if callable(signal.getsignal(signal.SIGINT)) else signal.SIGTERM
    if sys.platform == "win32":
        signal.raise_signal(number)
    else:
        signal.pthread_kill(thread, number)


def _stop(message: str, status: int) -> None:
    print(message, file=sys.stderr)
    sys.exit(status)
