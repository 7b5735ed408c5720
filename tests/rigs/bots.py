"""Small bots, written on the spot."""

import sys
import textwrap

from botfray import games
from botfray.referee.limits import Limits
from botfray.referee.match import play_match
from botfray.referee.players import LocalPlayer, house_player
from botfray.rules.game import RANDOM_BOT

RANDOM = house_player("random", RANDOM_BOT)


def bot_source(act="", before=""):
    """A random bot that runs `before` as it starts, and `act` at each decision."""
    return (
        "import os, subprocess, sys, time\n"
        "from botfray import RESIGN, Bot, run\n"
        f"{textwrap.dedent(before)}\n"
        "class Mine(Bot):\n"
        "    decisions = 0\n"
        "    def act(self, turn):\n"
        "        self.decisions += 1\n"
        f"{textwrap.indent(textwrap.dedent(act), ' ' * 8)}\n"
        "        return turn.rng.choice(turn.legal_actions)\n"
        "run(Mine())\n"
    )


def raw_source(body):
    """A client with no SDK. `body` has `send(message or bytes)`, `turns` and `pb`."""
    return (
        "import os, queue, time, grpc\n"
        "from botfray.v1 import bot_pb2 as pb\n"
        "outbox = queue.SimpleQueue()\n"
        "def send(it): outbox.put(it if isinstance(it, bytes) else it.SerializeToString())\n"
        "def hello(**fields):\n"
        "    usual = dict(protocol_version=1, token=os.environ['BOTFRAY_SEAT_TOKEN'])\n"
        "    send(pb.PlayRequest(hello=pb.Hello(**usual | fields)))\n"
        "def move(id, action): send(pb.PlayRequest(move=pb.Move(turn_id=id, action=action)))\n"
        "channel = grpc.insecure_channel(os.environ['BOTFRAY_ADDRESS'])\n"
        "call = channel.stream_stream('/botfray.v1.BotService/Play')(iter(outbox.get, None))\n"
        "turns = (r.turn for r in map(pb.PlayResponse.FromString, call) if r.HasField('turn'))\n"
        f"{textwrap.dedent(body)}\n"
    )


def write_bot(folder, source):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "bot.py").write_text(source, encoding="utf-8")
    return folder


def local_player(folder, source):
    return LocalPlayer(folder.name, [sys.executable, "bot.py"], write_bot(folder, source))


def play(*players, game="tactigonium", variant=None, seed=1, **limits):
    rules = games.get(game)
    setup = rules.setup(variant, seats=len(players))
    return play_match(setup, players, seed, Limits.default_for(rules).changed(**limits))


def fault_kinds(result):
    return [(fault.seat, fault.kind) for fault in result.faults]
