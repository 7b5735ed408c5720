"""What the product accepts: the commands of `botfray-server`, and the variables that it reads."""

import re
from functools import cache

import typer
from botocore.configprovider import BOTOCORE_DEFAUT_SESSION_VARIABLES
from botocore.credentials import EnvProvider
from django.core.management import get_commands, load_command_class

from botfray_webui.server.main import app
from tests.rigs.commands import CHECKOUT


def parse_server_command(arguments):
    """The values of its flags, by the command's own parser, which raises if it would refuse."""
    name, *rest = arguments
    context = typer.main.get_command(app).commands[name].make_context(name, rest)
    if name == "manage":
        task, *options = context.args
        parser = load_command_class(get_commands()[task], task).create_parser("manage", task)
        parser.parse_args(options)
    return context.params


@cache
def known_variables():
    sources = (path.read_text() for path in (CHECKOUT / "webui").rglob("*.py"))
    reading = r'(?:env\.\w+|os\.environ\.get)\(\s*"(\w+)"'
    ours = {name for source in sources for name in re.findall(reading, source)}
    region = BOTOCORE_DEFAUT_SESSION_VARIABLES["region"][1]
    return ours | {EnvProvider.ACCESS_KEY, EnvProvider.SECRET_KEY, region}
