"""Settings, from the environment. docs/operations.md lists the variables."""

import re
import sqlite3
from importlib.util import find_spec
from typing import Any
from urllib.parse import urlsplit

import django_stubs_ext
import environ
from django.core.exceptions import ImproperlyConfigured

from botfray.libraries import MAX_LIBRARIES_MB
from botfray.rules.game import as_id
from botfray.viewer import STATIC as VIEWER_STATIC
from botfray_webui.storage.data_folder import data_folder, stored_secret_key
from botfray_webui.storage.database import verifying_options

# Lets Django's classes take type arguments at run time.
django_stubs_ext.monkeypatch()

env = environ.Env()

# What an operator sets.

BOTFRAY_DATA = data_folder()
BOTFRAY_PUBLIC_URL: str = env.str("BOTFRAY_PUBLIC_URL", "").rstrip("/")
BOTFRAY_DEMO: bool = env.bool("BOTFRAY_DEMO", False)
BOTFRAY_TRUST_UPLOADS: bool = env.bool("BOTFRAY_TRUST_UPLOADS", False)
REDIS_URL: str = env.str("REDIS_URL", "")
BOTFRAY_S3_BUCKET: str = env.str("BOTFRAY_S3_BUCKET", "")
BOTFRAY_METRICS_TOKEN: str = env.str("BOTFRAY_METRICS_TOKEN", "").strip()
BOTFRAY_TRUSTED_PROXIES: str = env.str("BOTFRAY_TRUSTED_PROXIES", "127.0.0.1,::1")
BOTFRAY_KEEP_LOGS_DAYS: float = env.float("BOTFRAY_KEEP_LOGS_DAYS", 0)
BOTFRAY_KEEP_REPLAYS_DAYS: float = env.float("BOTFRAY_KEEP_REPLAYS_DAYS", 0)

# With a bucket there are several machines, and each would make a secret key of its own.
BOTFRAY_PRODUCTION: bool = env.bool("BOTFRAY_PRODUCTION", bool(BOTFRAY_S3_BUCKET))
SECRET_KEY: str = env.str("BOTFRAY_SECRET_KEY", "")
if BOTFRAY_PRODUCTION and (len(SECRET_KEY) < 50 or len(set(SECRET_KEY)) < 5):
    raise ImproperlyConfigured(
        "in production, BOTFRAY_SECRET_KEY must be 50 random characters or more, and the same for "
        "every role. `openssl rand -hex 32` makes one"
    )
SECRET_KEY = SECRET_KEY or stored_secret_key()

BOTFRAY_UPLOADS_A_DAY: int = env.int("BOTFRAY_UPLOADS_A_DAY", 100)
BOTFRAY_BOTS_AN_OWNER: int = env.int("BOTFRAY_BOTS_AN_OWNER", 40)
BOTFRAY_ACTIVE_BOTS: int = env.int("BOTFRAY_ACTIVE_BOTS", 5)
BOTFRAY_CHALLENGES_A_DAY: int = env.int("BOTFRAY_CHALLENGES_A_DAY", 100)
BOTFRAY_PRACTICE_A_DAY: int = env.int("BOTFRAY_PRACTICE_A_DAY", 200)
BOTFRAY_HUMAN_MATCHES: int = env.int("BOTFRAY_HUMAN_MATCHES", 8)
BOTFRAY_HUMAN_MATCHES_A_DAY: int = env.int("BOTFRAY_HUMAN_MATCHES_A_DAY", 100)
BOTFRAY_VISITOR_MATCHES_A_DAY: int = env.int("BOTFRAY_VISITOR_MATCHES_A_DAY", 500)
BOTFRAY_HUMAN_IDLE_SECONDS: float = env.float("BOTFRAY_HUMAN_IDLE_SECONDS", 300)
BOTFRAY_COMPARISONS_A_DAY: int = env.int("BOTFRAY_COMPARISONS_A_DAY", 5)
BOTFRAY_COMPARISON_PAIRS: int = env.int("BOTFRAY_COMPARISON_PAIRS", 500)
BOTFRAY_FAULTS_TO_BENCH: int = env.int("BOTFRAY_FAULTS_TO_BENCH", 5)
# Enough to last from one tick to the next, and few enough that a new version is soon paired.
BOTFRAY_LADDER_BACKLOG: int = env.int("BOTFRAY_LADDER_BACKLOG", 3)
BOTFRAY_SETTLED_PAUSE_SECONDS: float = env.float("BOTFRAY_SETTLED_PAUSE_SECONDS", 600)

BOTFRAY_LEAGUES_AN_ORGANISER: int = env.int("BOTFRAY_LEAGUES_AN_ORGANISER", 10)
BOTFRAY_LEAGUE_ENTRANTS: int = env.int("BOTFRAY_LEAGUE_ENTRANTS", 128)
BOTFRAY_LEAGUE_MATCHES: int = env.int("BOTFRAY_LEAGUE_MATCHES", 2000)
BOTFRAY_LEAGUE_BANK_SECONDS: float = env.float("BOTFRAY_LEAGUE_BANK_SECONDS", 60)
BOTFRAY_LEAGUE_INCREMENT_SECONDS: float = env.float("BOTFRAY_LEAGUE_INCREMENT_SECONDS", 2)
BOTFRAY_LEAGUE_MEMORY_MB: int = env.int("BOTFRAY_LEAGUE_MEMORY_MB", 1024)
BOTFRAY_LEAGUE_MATCH_MINUTES: float = env.float("BOTFRAY_LEAGUE_MATCH_MINUTES", 240)
BOTFRAY_LEAGUE_REMOTE_MATCH_MINUTES: float = env.float("BOTFRAY_LEAGUE_REMOTE_MATCH_MINUTES", 1440)
BOTFRAY_LEAGUE_GAP_MINUTES: float = env.float("BOTFRAY_LEAGUE_GAP_MINUTES", 10)

BOTFRAY_TEAMS_A_USER: int = env.int("BOTFRAY_TEAMS_A_USER", 5)
BOTFRAY_TEAM_SIZE: int = env.int("BOTFRAY_TEAM_SIZE", 10)
BOTFRAY_CONTESTS_AN_ORGANISER: int = env.int("BOTFRAY_CONTESTS_AN_ORGANISER", 5)
BOTFRAY_CONTEST_MEMBERS: int = env.int("BOTFRAY_CONTEST_MEMBERS", 500)
BOTFRAY_CONTEST_MATCHES: int = env.int("BOTFRAY_CONTEST_MATCHES", 10_000)
BOTFRAY_INVITATIONS_A_DAY: int = env.int("BOTFRAY_INVITATIONS_A_DAY", 300)
BOTFRAY_DEADLINE_GRACE_SECONDS: float = env.float("BOTFRAY_DEADLINE_GRACE_SECONDS", 30)
BOTFRAY_WEBHOOK_NETWORKS: list[str] = env.list("BOTFRAY_WEBHOOK_NETWORKS", default=[])
BOTFRAY_TICK_SECONDS: float = env.float("BOTFRAY_TICK_SECONDS", 1)
BOTFRAY_LEASE_SECONDS: float = env.float("BOTFRAY_LEASE_SECONDS", 30)
BOTFRAY_MAX_ATTEMPTS: int = env.int("BOTFRAY_MAX_ATTEMPTS", 5)
BOTFRAY_RETRY_SECONDS: float = env.float("BOTFRAY_RETRY_SECONDS", 2)
BOTFRAY_STOP_GRACE_SECONDS: float = env.float("BOTFRAY_STOP_GRACE_SECONDS", 0)
BOTFRAY_CACHE_MB: int = env.int("BOTFRAY_CACHE_MB", 2048)

BOTFRAY_LIBRARIES: bool = env.bool("BOTFRAY_LIBRARIES", True)
BOTFRAY_PACKAGE_INDEX: str = env.str("BOTFRAY_PACKAGE_INDEX", "").strip()
BOTFRAY_LIBRARIES_MB: int = env.int("BOTFRAY_LIBRARIES_MB", MAX_LIBRARIES_MB)
BOTFRAY_LIBRARY_CACHE_MB: int = env.int("BOTFRAY_LIBRARY_CACHE_MB", 4096)

BOTFRAY_GATEWAY_URL: str = env.str("BOTFRAY_GATEWAY_URL", "")
BOTFRAY_GATEWAY_CERTIFICATE: str = env.str("BOTFRAY_GATEWAY_CERTIFICATE", "")
BOTFRAY_GATEWAY_KEY: str = env.str("BOTFRAY_GATEWAY_KEY", "")
BOTFRAY_REMOTE_MATCHES: int = env.int("BOTFRAY_REMOTE_MATCHES", 4)
BOTFRAY_REMOTE_LAG_SECONDS: float = env.float("BOTFRAY_REMOTE_LAG_SECONDS", 0.2)
BOTFRAY_REMOTE_GRACE_SECONDS: float = env.float("BOTFRAY_REMOTE_GRACE_SECONDS", 30)
BOTFRAY_REMOTE_NO_SHOW_SECONDS: float = env.float("BOTFRAY_REMOTE_NO_SHOW_SECONDS", 300)

# The database and the files.

if env.str("DATABASE_URL", ""):
    _database = env.db_url("DATABASE_URL")
else:
    _database = {"ENGINE": "django.db.backends.sqlite3", "NAME": BOTFRAY_DATA / "botfray.sqlite3"}
if _database["ENGINE"].endswith("sqlite3"):
    # Before these releases, WAL has a rare race that corrupts a database with several writers.
    _version = sqlite3.sqlite_version_info
    _wal_is_safe = (
        _version >= (3, 51, 3)
        or (3, 50, 7) <= _version < (3, 51)
        or (3, 44, 6) <= _version < (3, 45)
    )
    _database["OPTIONS"] = {
        # SQLite has no row locks, so writers take the whole lock as their transaction begins.
        "transaction_mode": "IMMEDIATE",
        "timeout": 30,
        "init_command": f"PRAGMA journal_mode={'WAL' if _wal_is_safe else 'TRUNCATE'}",
    }
else:
    # A server that vanishes with its machine closes no connection, so these find that out.
    _patience = {"connect_timeout": 5, "keepalives_idle": 10, "tcp_user_timeout": 20_000}
    _database["OPTIONS"] = _patience | _database.get("OPTIONS", {})
    _database["OPTIONS"] |= verifying_options(_database["OPTIONS"])
# The site has a thread for each request, so only other roles can keep their connections.
_database["CONN_MAX_AGE"] = 0 if env.str("BOTFRAY_ROLE", "web") == "web" else 600
_database["CONN_HEALTH_CHECKS"] = True
DATABASES = {"default": _database}

CACHES = {
    # Login locks and sent forms. A full cache drops entries, so it is too large to flood in the
    # minutes that a lock lasts.
    "default": {
        "BACKEND": "django.core.cache.backends.db.DatabaseCache",
        "LOCATION": "cache",
        "OPTIONS": {"MAX_ENTRIES": 50_000},
    },
    # What each process keeps to itself: counts of requests, and answers that hold secrets.
    "memory": {
        "BACKEND": "django.core.cache.backends.locmem.LocMemCache",
        "OPTIONS": {"MAX_ENTRIES": 50_000},
    },
}
MEDIA_ROOT = BOTFRAY_DATA / "files"
_files: dict[str, object] = {"BACKEND": "botfray_arena.files.FolderStorage"}
if BOTFRAY_S3_BUCKET:
    if find_spec("storages") is None or find_spec("boto3") is None:
        raise ImproperlyConfigured("BOTFRAY_S3_BUCKET needs Botfray's `s3` extra. Install that")
    from boto3.s3.transfer import TransferConfig
    from botocore.config import Config

    _files = {
        "BACKEND": "storages.backends.s3.S3Storage",
        "OPTIONS": {
            "bucket_name": BOTFRAY_S3_BUCKET,
            "endpoint_url": env.str("BOTFRAY_S3_ENDPOINT", "") or None,
            "max_memory_size": 2**22,
            "transfer_config": TransferConfig(use_threads=False),
            "client_config": Config(
                connect_timeout=3,
                read_timeout=15,
                retries={"mode": "standard", "total_max_attempts": 2},
                # Many S3-compatible servers refuse the newer checksums.
                request_checksum_calculation="when_required",
                response_checksum_validation="when_required",
            ),
        },
    }
STORAGES = {
    "default": _files,
    "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
}

# The site.

_public = urlsplit(BOTFRAY_PUBLIC_URL)
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]"]
if _public.hostname:
    ALLOWED_HOSTS.append(f"[{_public.hostname}]" if ":" in _public.hostname else _public.hostname)
    CSRF_TRUSTED_ORIGINS = [f"{_public.scheme}://{_public.netloc}"]
if _public.scheme == "https":
    SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_SSL_REDIRECT = True
    SECURE_SSL_HOST = _public.netloc
    SECURE_HSTS_SECONDS = 180 * 24 * 3600
# HSTS for subdomains, and preloading, bind other sites too, so they are the domain owner's to set.
SILENCED_SYSTEM_CHECKS = ["security.W005", "security.W021"]

INSTALLED_APPS = [
    "botfray_webui",
    "botfray_workers",
    "botfray_arena",
    "django.contrib.admin",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "allauth",
    "allauth.account",
    # These are installed even with no provider set, so that every site has the same tables.
    "allauth.socialaccount",
    "allauth.socialaccount.providers.github",
    "allauth.socialaccount.providers.openid_connect",
    "django_ace",
    "django_htmx",
    "ninja",
]
MIDDLEWARE = [
    "botfray_webui.middleware.monitoring.answer_probes",
    "botfray_webui.middleware.guards.guard_request",
    "botfray_webui.client.serving.offer_updates",
    "botfray_webui.middleware.streaming.stream_files",
    "botfray_webui.middleware.outages.OutageMiddleware",
    "botfray_webui.middleware.rate_limits.limit_rates",
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "botfray_webui.middleware.concurrency.limit_concurrency",
    "botfray_webui.middleware.resent_forms.take_forms_once",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "botfray_webui.middleware.logins.read_api_tokens",
    "botfray_webui.middleware.logins.RequireLogin",
    "django.contrib.messages.middleware.MessageMiddleware",
    "botfray_webui.middleware.late_forms.explain_late_forms",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "allauth.account.middleware.AccountMiddleware",
]
CSRF_FAILURE_VIEW = "botfray_webui.middleware.late_forms.csrf_failure"
ROOT_URLCONF = "botfray_webui.urls"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "APP_DIRS": True,
        "OPTIONS": {
            "builtins": [
                "django.templatetags.static",
                "django.contrib.humanize.templatetags.humanize",
                "botfray_webui.templatetags.botfray",
            ],
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "botfray_webui.requests.own_accounts",
                "botfray_webui.accounts.branding.branding",
                "botfray_webui.accounts.sso.providers.offer_providers",
            ],
        },
    }
]
STATIC_URL = "/static/"
STATICFILES_DIRS = [("viewer", VIEWER_STATIC)]
# Served straight from the installed packages, so there is no collectstatic step.
WHITENOISE_USE_FINDERS = True
FILE_UPLOAD_HANDLERS = ["django.core.files.uploadhandler.TemporaryFileUploadHandler"]
DATA_UPLOAD_MAX_NUMBER_FILES = 2
TIME_ZONE = "UTC"
LANGUAGE_CODE = "en-gb"

# Accounts.

AUTH_USER_MODEL = "arena.User"
AUTHENTICATION_BACKENDS = ["allauth.account.auth_backends.AuthenticationBackend"]
# A stored PBKDF2 hash is replaced at its owner's next login.
PASSWORD_HASHERS = [
    "botfray_webui.accounts.passwords.PasswordHasher",
    "django.contrib.auth.hashers.PBKDF2PasswordHasher",
]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("MinimumLength", "CommonPassword")
]
BOTFRAY_GAMES: list[str] = [
    *dict.fromkeys(filter(None, map(as_id, env.list("BOTFRAY_GAMES", default=[]))))
]
BOTFRAY_REQUIRE_LOGIN: bool = env.bool("BOTFRAY_REQUIRE_LOGIN", False)
# A closed site would be open after all if any stranger could sign up.
_usual_signup = "invitation" if BOTFRAY_REQUIRE_LOGIN else "open"
BOTFRAY_SIGNUP: str = env.str("BOTFRAY_SIGNUP", _usual_signup).strip().lower()
if BOTFRAY_SIGNUP not in ("open", "invitation", "closed"):
    raise ImproperlyConfigured("BOTFRAY_SIGNUP must be open, invitation or closed")
BOTFRAY_EMAIL_URL: str = env.str("BOTFRAY_EMAIL_URL", "")
_mail = env.email_url_config(BOTFRAY_EMAIL_URL or "dummymail://")
# A password leaves this machine only over TLS.
_is_local = _mail["EMAIL_HOST"] in ("localhost", "127.0.0.1", "::1")
if _mail["EMAIL_HOST_PASSWORD"] and not (_is_local or _mail.get("EMAIL_USE_SSL")):
    _mail["EMAIL_USE_TLS"] = True
globals().update(_mail)
DEFAULT_FROM_EMAIL: str = env.str(
    "BOTFRAY_EMAIL_FROM", f"botfray@{_public.hostname or 'localhost'}"
)
EMAIL_TIMEOUT = 10
ACCOUNT_ADAPTER = "botfray_webui.accounts.adapter.AccountAdapter"
LOGIN_REDIRECT_URL = "my-bots"
ACCOUNT_SIGNUP_FIELDS = ["username*", "email", "password1*", "password2*"]
ACCOUNT_FORMS = {
    "login": "botfray_webui.accounts.forms.LoginForm",
    "signup": "botfray_webui.accounts.forms.SignupForm",
    "reauthenticate": "botfray_webui.accounts.forms.ReauthenticateForm",
    "add_email": "botfray_webui.accounts.forms.AddEmailForm",
    "change_password": "botfray_webui.accounts.forms.ChangePasswordForm",
    "set_password": "botfray_webui.accounts.forms.SetPasswordForm",
    "reset_password": "botfray_webui.accounts.passwords.ResetPasswordForm",
    "reset_password_from_key": "botfray_webui.accounts.passwords.ResetPasswordKeyForm",
}
ACCOUNT_EMAIL_VERIFICATION = "optional"
ACCOUNT_EMAIL_UNKNOWN_ACCOUNTS = False
ACCOUNT_MAX_EMAIL_ADDRESSES = 5
# django-allauth would mail a code to a user with no password, but a site need not have mail.
ACCOUNT_REAUTHENTICATION_METHODS = ["password"]
# Sign-up takes an address that is in use, so it tells nothing. Only one account can confirm it.
ACCOUNT_PREVENT_ENUMERATION = "strict"
ACCOUNT_USERNAME_VALIDATORS = "botfray_arena.models.accounts.NAME_VALIDATORS"
ACCOUNT_USERNAME_BLACKLIST = ["house", "admin"]
# These go by account or by mailbox. Limits by address are in middleware/rate_limits.py, since
# django-allauth refuses requests that want the same counter at the same moment.
ACCOUNT_RATE_LIMITS = {
    "signup": None,
    "login": None,
    "login_failed": "5/5m/key",
    # More than one, so that a stranger who has just given an address does not silence its owner.
    "confirm_email": "5/10m/key",
    "reset_password": "5/m/key",
    "reset_password_from_key": None,
}

# Single sign-on.


def _is_set_up(prefix: str, needed: dict[str, str], optional: str) -> bool:
    """Returns whether a provider's variables are set, and raises if only some of them are."""
    missing = [f"{prefix}_{name}" for name, value in needed.items() if not value]
    if missing and (optional or any(needed.values())):
        raise ImproperlyConfigured(
            f"{' and '.join(missing)} must be set too, or else no {prefix}_ variable at all"
        )
    return not missing


def _provider_address(variable: str, address: str) -> str:
    """Returns the address with no slash at its end. Only TLS shows that a login is genuine."""
    if not re.fullmatch(
        r"https://[^\s/]\S*|http://(localhost|127\.0\.0\.1|\[::1])(:\d+)?(/\S*)?", address
    ):
        raise ImproperlyConfigured(f"{variable} must start with https://, unless it is on loopback")
    return address.rstrip("/").removesuffix("/.well-known/openid-configuration")


SOCIALACCOUNT_PROVIDERS: dict[str, dict[str, Any]] = {}
_oidc = {
    "URL": env.str("BOTFRAY_OIDC_URL", "").strip(),
    "CLIENT_ID": env.str("BOTFRAY_OIDC_CLIENT_ID", "").strip(),
    "CLIENT_SECRET": env.str("BOTFRAY_OIDC_CLIENT_SECRET", "").strip(),
}
_oidc_name = env.str("BOTFRAY_OIDC_NAME", "").strip()
if _is_set_up("BOTFRAY_OIDC", _oidc, _oidc_name):
    SOCIALACCOUNT_PROVIDERS["openid_connect"] = {
        "OAUTH_PKCE_ENABLED": True,
        "APP": {
            "provider_id": "oidc",
            "name": _oidc_name or "single sign-on",
            "client_id": _oidc["CLIENT_ID"],
            "secret": _oidc["CLIENT_SECRET"],
            "settings": {"server_url": _provider_address("BOTFRAY_OIDC_URL", _oidc["URL"])},
        },
    }
_github = {
    "CLIENT_ID": env.str("BOTFRAY_GITHUB_CLIENT_ID", "").strip(),
    "CLIENT_SECRET": env.str("BOTFRAY_GITHUB_CLIENT_SECRET", "").strip(),
}
_github_url = env.str("BOTFRAY_GITHUB_URL", "").strip()
if _is_set_up("BOTFRAY_GITHUB", _github, _github_url):
    _github_url = _provider_address("BOTFRAY_GITHUB_URL", _github_url or "https://github.com")
    SOCIALACCOUNT_PROVIDERS["github"] = {
        "OAUTH_PKCE_ENABLED": True,
        "APP": {
            "provider_id": "github",
            "name": "GitHub",
            "client_id": _github["CLIENT_ID"],
            "secret": _github["CLIENT_SECRET"],
            "settings": {"server_url": _github_url},
        },
    }
    # django-allauth takes any address here for GitHub Enterprise's, whose API is elsewhere.
    if _github_url != "https://github.com":
        SOCIALACCOUNT_PROVIDERS["github"]["GITHUB_URL"] = _github_url
_domains = (each.strip().lower() for each in env.list("BOTFRAY_SSO_DOMAINS", default=[]))
BOTFRAY_SSO_DOMAINS: list[str] = [each.removeprefix("@") for each in _domains if each]
if not all(re.fullmatch(r"[\w-]+(\.[\w-]+)+", each) for each in BOTFRAY_SSO_DOMAINS):
    raise ImproperlyConfigured(
        "BOTFRAY_SSO_DOMAINS must be whole domains with commas, such as uni.example,cs.uni.example"
    )
if BOTFRAY_SSO_DOMAINS and not SOCIALACCOUNT_PROVIDERS:
    raise ImproperlyConfigured(
        "BOTFRAY_SSO_DOMAINS needs a provider. Set the BOTFRAY_OIDC_ or BOTFRAY_GITHUB_ variables"
    )
SOCIALACCOUNT_ADAPTER = "botfray_webui.accounts.sso.adapter.ProviderAdapter"
SOCIALACCOUNT_FORMS = {"signup": "botfray_webui.accounts.forms.ChooseNameForm"}
# Everyone sees a user's name, so they choose it.
SOCIALACCOUNT_AUTO_SIGNUP = False
SOCIALACCOUNT_QUERY_EMAIL = True
SOCIALACCOUNT_EMAIL_AUTHENTICATION = SOCIALACCOUNT_STORE_TOKENS = False
SOCIALACCOUNT_EMAIL_VERIFICATION = "none"
SOCIALACCOUNT_REQUESTS_TIMEOUT = 10

# Logs.

_log_format = env.str("BOTFRAY_LOG_FORMAT", "json" if BOTFRAY_PRODUCTION else "text").lower()
if _log_format not in ("json", "text"):
    raise ImproperlyConfigured("BOTFRAY_LOG_FORMAT must be json or text")
_log_level = env.str("BOTFRAY_LOG_LEVEL", "INFO" if BOTFRAY_PRODUCTION else "WARNING").upper()
LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "filters": {"match": {"()": "botfray_workers.logs.MatchFilter"}},
    "formatters": {
        "text": {
            "class": "botfray_workers.logs.LineFormatter",
            "format": "%(asctime)s %(levelname)s %(name)s: %(message)s",
        },
        "json": {
            "()": "pythonjsonlogger.json.JsonFormatter",
            "fmt": ["levelname", "name", "message"],
            "rename_fields": {"levelname": "level", "name": "logger"},
            "static_fields": {"role": env.str("BOTFRAY_ROLE", "web")},
            "timestamp": "time",
        },
    },
    "handlers": {
        "console": {
            "class": "logging.StreamHandler",
            "formatter": _log_format,
            "filters": ["match"],
        }
    },
    # At INFO, libraries tell of every message and request.
    "root": {"handlers": ["console"], "level": "WARNING" if _log_level == "INFO" else _log_level},
    "loggers": {
        **{f"botfray_{part}": {"level": _log_level} for part in ("arena", "workers", "webui")},
        "django": {"handlers": [], "propagate": True, "level": "WARNING"},
        "multiprocessing": {"handlers": ["console"], "propagate": False},
        "django.request": {"level": "ERROR"},
    },
}
