"""Reads the files in deploy/, and the Dockerfile."""

import json
import re
from configparser import ConfigParser

from tests.rigs.commands import CHECKOUT

DEPLOY = CHECKOUT / "deploy"


def unit_settings():
    """The [Service] section of the systemd unit."""
    unit = ConfigParser(interpolation=None)
    unit.optionxform = str
    unit.read(DEPLOY / "botfray.service")
    return dict(unit["Service"])


def unit_variables():
    return dict(re.findall(r"^(\w+)=(.*)$", (DEPLOY / "botfray.env").read_text(), re.M))


def dockerfile_instructions(keyword):
    """The text after each use of that keyword."""
    text = (CHECKOUT / "Dockerfile").read_text().replace("\\\n", " ")
    return re.findall(rf"^{keyword} (.*)$", text, re.M)


def image_entry_point():
    (entry_point,) = dockerfile_instructions("ENTRYPOINT")
    return json.loads(entry_point)


def with_changes(text, changes):
    """Replaces each key by its value, in one pass. Every key must be there."""
    assert [old for old in changes if old not in text] == []
    return re.sub("|".join(map(re.escape, changes)), lambda found: changes[found[0]], text)
