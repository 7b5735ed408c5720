"""`botfray-server doctor`: tries each thing that a site needs, and says how to mend it."""

import shutil
from collections.abc import Callable

from allauth.socialaccount.adapter import get_adapter
from django.conf import settings
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.core.mail import get_connection
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.urls import reverse

from botfray import games
from botfray.bundles.limits import MAX_UNPACKED_BYTES
from botfray.errors import BotfrayError
from botfray.libraries.installing import Installer, LibraryError
from botfray.referee.limits import Limits
from botfray.referee.match import play_match
from botfray.referee.players import house_player
from botfray.rules.game import RANDOM_BOT
from botfray.sandbox.player import SandboxedPlayer
from botfray.sandbox.probe import find_sandbox
from botfray_arena.models import Worker
from botfray_arena.site_games import chosen_games, game_problems
from botfray_webui.accounts.sso.providers import providers
from botfray_workers.app import app
from botfray_workers.context import WorkerContext


def _database() -> str:
    migrations = MigrationExecutor(connection)
    if migrations.migration_plan(migrations.loader.graph.leaf_nodes()):
        return f"{connection.display_name}. `up`, or `manage prepare`, will bring it up to date"
    return f"{connection.display_name}. Workers online: {Worker.objects.online().count()}"


def _storage() -> str:
    default_storage.delete(default_storage.save("doctor", ContentFile(b"test")))
    free = shutil.disk_usage(settings.BOTFRAY_DATA).free
    if free < 2 * MAX_UNPACKED_BYTES:
        raise BotfrayError(
            f"Only {free // 2**20} MB are free. Make room in {settings.BOTFRAY_DATA}."
        )
    if settings.BOTFRAY_S3_BUCKET:
        return f"the bucket {settings.BOTFRAY_S3_BUCKET} is writable"
    return f"writable, with {free / 2**30:.0f} GB free in {settings.BOTFRAY_DATA}"


def _broker() -> str:
    with app.connection_for_write() as broker:
        broker.ensure_connection(max_retries=0)
    if settings.REDIS_URL:
        return "Redis answers"
    if shutil.which("redis-server"):
        return "`up` starts a private Redis"
    return "files, which is enough for one machine. Install redis-server for quicker starts"


def _games() -> str:
    if problems := game_problems():
        raise BotfrayError(" ".join(problems))
    return ", ".join(game.id for game in chosen_games())


def _sandbox() -> str:
    game, house = games.every()[0], house_player("random", RANDOM_BOT)
    confined = SandboxedPlayer("sandboxed", find_sandbox(), game.folder, house.command)
    result = play_match(game.setup(), [confined, house], 1, Limits.default_for(game))
    for fault in result.faults:
        raise BotfrayError(f"{fault.detail} It printed: {result.journals[fault.seat].tail(1)}")
    return "a bot played a whole match in it"


def _runtimes() -> str:
    """Lists the runtimes. A site need not offer every language, so a missing one passes."""
    context = WorkerContext()
    return " ".join([f"{', '.join(context.runtimes)}.", *context.missing_runtimes.values()])[:-1]


def _libraries() -> str:
    """Tries the operator's own index, since a wrong address would seem to hold no library."""
    if not settings.BOTFRAY_LIBRARIES:
        return "turned off"
    if not settings.BOTFRAY_PACKAGE_INDEX:
        return "from the default package index"
    try:
        Installer(settings.BOTFRAY_DATA, settings.BOTFRAY_PACKAGE_INDEX).resolve(["numpy"], None)
    except LibraryError:
        raise BotfrayError(
            "The package index has no wheel of numpy 2. Correct BOTFRAY_PACKAGE_INDEX, or add one."
        ) from None
    return "the package index answers"


def _mail() -> str:
    if not settings.BOTFRAY_EMAIL_URL:
        return "none is set, so staff hand out password reset links"
    with get_connection():
        return "the server answers"


def _single_sign_on() -> str:
    """Tries the OpenID provider's address. Only a login can try a client's id and secret."""
    if oidc := providers().get("oidc"):
        with get_adapter().get_requests_session() as session:
            answer = session.get(get_adapter().get_provider(None, oidc.id).server_url)
        answer.raise_for_status()
        if "authorization_endpoint" not in answer.text:
            raise BotfrayError(f"{oidc.address} is no OpenID provider. Correct BOTFRAY_OIDC_URL.")
    callbacks = [
        f"{each.name} must send users back to {settings.BOTFRAY_PUBLIC_URL}"
        + reverse("openid_connect_callback", args=[each.id])
        for each in providers().values()
    ]
    return " and ".join(callbacks) or "none is set"


_CHECKS: list[tuple[str, Callable[[], str], str]] = [
    ("database", _database, "Start the database server, or correct DATABASE_URL."),
    ("storage", _storage, "Let this user write to the data folder, or correct BOTFRAY_S3_*."),
    ("broker", _broker, "Start Redis, or correct REDIS_URL."),
    ("games", _games, "Correct BOTFRAY_GAMES, or install the games again."),
    ("sandbox", _sandbox, "Check that bubblewrap and util-linux are installed."),
    ("runtimes", _runtimes, "Correct the file in BOTFRAY_RUNTIMES."),
    ("libraries", _libraries, "Correct BOTFRAY_PACKAGE_INDEX."),
    ("mail", _mail, "Correct BOTFRAY_EMAIL_URL, or leave it out."),
    ("single sign-on", _single_sign_on, "Correct BOTFRAY_OIDC_URL."),
]
_NAMING_AN_AUTHORITY = {
    "database": "add sslrootcert=FILE to DATABASE_URL",
    "storage": "name its file in AWS_CA_BUNDLE",
    "broker": "add ssl_ca_certs=FILE to REDIS_URL",
    "mail": "name its file in SSL_CERT_FILE",
    "single sign-on": "name its file in REQUESTS_CA_BUNDLE",
}


def examine() -> bool:
    """Prints a line for each check, and returns whether all passed."""
    is_well = True
    for name, check, cure in _CHECKS:
        try:
            print(f"ok      {name}: {check()}.", flush=True)
        except Exception as error:  # each service has errors of its own kinds
            is_well = False
            problem = (str(error) or type(error).__name__).splitlines()[0].rstrip(".")
            if "certificate verify failed" in problem and name in _NAMING_AN_AUTHORITY:
                cure = f"If its authority is a private one, {_NAMING_AN_AUTHORITY[name]}."
            print(f"FAILED  {name}: {problem}.", "" if isinstance(error, BotfrayError) else cure)
    return is_well
