"""Data packs: a game's numbers, cards and maps, written in TOML and checked on load.

A pack travels to bots and into replays as canonical JSON. Its digest is taken from that, so
comments, spacing and line endings do not make a different pack.
"""

import json
from functools import lru_cache
from hashlib import sha256

from pydantic import BaseModel, ConfigDict

from botfray.documents import MAX_DOCUMENT_BYTES, parse_json, parse_toml, validate
from botfray.errors import BotfrayError
from botfray.rules.setup import Pack


class PackModel(BaseModel):
    """The base of every table in a pack.

    Keys are sorted in the canonical form, so what has an order must be a list. Bound every number
    and length, since strangers' packs are loaded too. A validator that raises `ValueError` above
    the key at fault starts its message with that key.
    """

    model_config = ConfigDict(extra="forbid", frozen=True)


@lru_cache(maxsize=16)
def pack_from_toml(model: type[PackModel], data: bytes | str, source: str) -> Pack:
    # Round trip, so that the referee and the bots hold the very same tables in the same order.
    return pack_from_json(model, _canonical(validate(model, parse_toml(data, source), source)))


@lru_cache(maxsize=16)
def pack_from_json(model: type[PackModel], text: str) -> Pack:
    if len(text) > MAX_DOCUMENT_BYTES:
        raise BotfrayError(f"The data pack is larger than {MAX_DOCUMENT_BYTES:,} bytes.")
    values = parse_json(text, "The data pack")
    return Pack(text, sha256(text.encode()).hexdigest(), validate(model, values, "data pack"))


def _canonical(data: PackModel) -> str:
    values = data.model_dump(mode="json", by_alias=True)
    return json.dumps(values, sort_keys=True, separators=(",", ":"))
