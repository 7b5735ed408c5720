"""A state drawn by its game's board module, for a notebook's cell."""

import json
from base64 import b64encode
from html import escape
from string import Template

from botfray import wire
from botfray.rules.state import State
from botfray.viewer import STATIC
from botfray.viewer.feed import opening_json
from botfray.viewer.page import module_url, read_static


def state_html(state: State, viewer: int) -> str:
    """In a frame, so that neither its styles nor its script can touch the notebook."""
    setup = state.setup
    match = opening_json(wire.setup_message(setup), [f"Seat {n}" for n in range(setup.seats)])
    frame = b64encode(state.observe(viewer).SerializeToString()).decode()
    page = Template((STATIC.parent / "notebook.html").read_text(encoding="utf-8")).substitute(
        styles=read_static("theme.css"),
        text=escape(str(state)),
        board=module_url(f"boards/{setup.game}.js"),
        elements=module_url("elements.js"),
        protobuf=module_url("protobuf.js"),
        data=json.dumps({"match": match, "frame": frame, "viewer": viewer}).replace("<", "\\u003c"),
    )
    return (
        f'<iframe title="{escape(setup.game)}" sandbox="allow-scripts" srcdoc="{escape(page)}" '
        'style="width: 100%; max-width: 44rem; height: 32rem; border: 0"></iframe>'
    )
