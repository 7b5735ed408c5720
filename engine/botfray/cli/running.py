"""Runs a command so that every refusal is one line and an exit status, never a traceback."""

import io
import os
import signal
import sys

import typer

from botfray.errors import BotfrayError, UsageError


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
    for ending in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(ending) is signal.SIG_DFL:
            signal.signal(ending, _interrupt)
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A name in another script must not crash a terminal that has only ASCII.
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        sys.exit(app(standalone_mode=False))
    except BotfrayError as error:
        _stop(str(error), 2 if isinstance(error, UsageError) else 1)
    except typer.Abort:
        sys.exit(130)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1)
    except OSError as error:
        _stop(f"{error.filename}: {error.strerror}." if error.filename else str(error), 1)
    except typer.TyperException as error:
        _stop(error.format_message(), error.exit_code)


def _interrupt(*_: object) -> None:
    # Through the handler of the moment, since an event loop has one that stops it tidily.
    if not callable(signal.getsignal(signal.SIGINT)):
        raise KeyboardInterrupt
    signal.raise_signal(signal.SIGINT)


def _stop(message: str, status: int) -> None:
    print(message, file=sys.stderr)
    sys.exit(status)
