"""Starts the `botfray-server` command, or says that this system cannot run it."""

import sys


def main() -> None:
    if sys.platform == "win32":
        sys.exit(
            "botfray-server does not run on Windows: use a Linux machine, a virtual one or WSL. "
            "The botfray command, for writing and submitting bots, works here."
        )
    # Not at the top, since it imports modules that Windows does not have.
    from botfray_webui.server.main import main as run_server_command

    run_server_command()


if __name__ == "__main__":
    main()
