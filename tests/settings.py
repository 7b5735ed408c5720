"""The real settings, on a scratch data folder."""

import atexit
import os
import shutil
import tempfile

for name in list(os.environ):
    is_setting = name.startswith("BOTFRAY_") and not name.startswith("BOTFRAY_TEST_")
    if is_setting or name in ("DATABASE_URL", "REDIS_URL"):
        del os.environ[name]

ON_POSTGRES = os.environ.get("BOTFRAY_TEST_DATABASE") == "postgres"
_scratch = tempfile.mkdtemp(prefix="botfray-tests-")
atexit.register(shutil.rmtree, _scratch, ignore_errors=True)
# So that no command under test finds, or changes, the developer's own login or data.
os.environ.update(XDG_CONFIG_HOME=f"{_scratch}/config", XDG_DATA_HOME=f"{_scratch}/share")

_own = {"BOTFRAY_DATA": _scratch, "BOTFRAY_SECRET_KEY": "for tests only"}
if ON_POSTGRES:
    _own["DATABASE_URL"] = "postgres://botfray@127.0.0.1/botfray"  # conftest.py adds the port
os.environ.update(_own)

from botfray_webui.settings import *  # noqa: E402, F403
from botfray_webui.settings import DATABASES  # noqa: E402

for name in _own:
    del os.environ[name]

if not ON_POSTGRES:
    # A file, because connections to a database in memory do not lock each other out.
    DATABASES["default"]["TEST"] = {"NAME": f"{_scratch}/test.sqlite3"}
    DATABASES["default"]["OPTIONS"]["init_command"] += "; PRAGMA synchronous=OFF"
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
# Every test client would otherwise list all the static files, which takes longer than most tests.
WHITENOISE_AUTOREFRESH = True
