"""Gets Django and the database ready, for the commands that need them."""

import fcntl
import os
import secrets
from pathlib import Path

from botfray.errors import BotfrayError
from botfray_arena.startup import long_lived_objects
from botfray_webui.storage.data_folder import make_data_folder

ADMIN = "admin"


def start_django(data: Path | None, role: str) -> Path:
    """Sets Django up for a role, and returns the data folder."""
    if data is not None:
        os.environ["BOTFRAY_DATA"] = str(data.expanduser().resolve())
    folder = make_data_folder()
    os.environ["BOTFRAY_ROLE"] = role
    os.environ["DJANGO_SETTINGS_MODULE"] = "botfray_webui.settings"
    with long_lived_objects():
        import django
        from django.core.exceptions import ImproperlyConfigured

        try:
            django.setup()
        except (ImproperlyConfigured, ValueError) as error:
            why = str(error).rstrip(".")
            advice = " Install Botfray with its `postgres` extra." if "psycopg" in why else ""
            raise BotfrayError(f"The settings are wrong: {why}.{advice}") from None
    return folder


def prepare_database(folder: Path) -> None:
    """Runs `manage prepare`, under a lock, since several commands may start at once."""
    from django.core.management import call_command

    from botfray_webui.storage.database import using_the_database

    with (folder / "prepare.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        with using_the_database():
            call_command("prepare")


def first_admin_password(folder: Path) -> str | None:
    """Makes the first admin if need be, and returns its password until it first logs in."""
    from botfray_arena.accounts.users import ensure_user
    from botfray_arena.models import User

    kept = folder / "first-password"
    admin = User.objects.filter(username=ADMIN).first()
    if admin is None:
        kept.touch(0o600)
        kept.write_text(secrets.token_urlsafe(12))
        admin = ensure_user(ADMIN, staff=True)
        admin.set_password(kept.read_text())
        admin.save()
    if admin.last_login is not None:
        kept.unlink(missing_ok=True)
    return kept.read_text() if kept.exists() else None
