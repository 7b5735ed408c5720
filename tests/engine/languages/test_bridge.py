"""The stdio bridge, with bots that use nothing but their standard input and output."""

import sys
import textwrap

import psutil
import pytest

from botfray.errors import MatchAbortedError
from botfray.referee.players import LocalPlayer
from tests.rigs.bots import RANDOM, fault_kinds, play, write_bot
from tests.rigs.manual import bare_client
from tests.rigs.waiting import wait_for


def bridged(folder, on_turn="pass", hello="{}"):
    source = (
        "import json, os, sys, time\n"
        f"print(json.dumps({{'hello': {hello}}}))\n"
        "for line in sys.stdin:\n"
        "    if turn := json.loads(line).get('turn'):\n"
        "        answer = {'move': {'turn_id': turn['id'], 'action': turn['legal_actions'][-1]}}\n"
        f"{textwrap.indent(textwrap.dedent(on_turn), ' ' * 8)}\n"
        "        print(json.dumps(answer))\n"
    )
    command = [sys.executable, "-S", "bot.py"]
    return LocalPlayer("lines", command, write_bot(folder, source), bridged=True)


def test_prints_go_to_the_log_and_disturb_nothing(tmp_path):
    chatter = """
        if turn["id"] == 1:
            os.write(1, b"\\xff\\0\\n" + b"x" * 3_000_000 + b"\\n")
            print({"move": 1}, json.dumps({"move": 3, "turn": 2}))
            print("thinking...", end="")
    """
    result = play(bridged(tmp_path, chatter), RANDOM)
    assert result.faults == []
    assert result.journals[0].text.endswith('{\'move\': 1} {"move": 3, "turn": 2}\nthinking...')


def test_turn_has_typed_fields_with_their_defaults(tmp_path):
    look = """
        first = turn["described_actions"][0]
        answer["move"]["note"] = f"{turn['observation']['closing']} {first['detail']['kind']}"
    """
    result = play(bridged(tmp_path, look, "{'described_actions': True}"), RANDOM)
    assert result.journals[0].notes[0][1] == "False KIND_CHOOSE_LEADER"


@pytest.mark.parametrize(
    ("on_turn", "kind", "logged"),
    [
        ("answer['move']['action'] = 'e4'", "protocol", "cannot read the line"),
        ("answer['move']['action'] = 1e999", "protocol", "cannot read the line"),
        ("answer['move']['note'] = '\\ud800'", "protocol", "cannot read the line"),
        ("print('{\"move\": {')", "protocol", "cannot read the line"),
        ("answer['move']['action'] = 999_999", "illegal", ""),
        ("print('last words'); sys.exit(3)", "crash", "last words"),
        ("os.close(1); time.sleep(60)", "disconnect", ""),
    ],
)
def test_bad_answer_is_the_bots_fault(tmp_path, on_turn, kind, logged):
    result = play(bridged(tmp_path, on_turn), RANDOM)
    assert fault_kinds(result) == [(0, kind)]
    assert logged in result.journals[0].text


def test_resignation_is_no_fault(tmp_path):
    result = play(bridged(tmp_path, "answer = {'resignation': {'turn_id': 1}}"), RANDOM)
    assert (result.outcome.reason, result.faults) == ("resignation", [])


def bridge_process():
    def find():
        children = psutil.Process().children()
        return next((each for each in children if "botfray.sdk.bridge" in each.cmdline()), None)

    return wait_for(find, "the bridge")


def command_of(process):
    # Linux shows no command line for a process that is in the middle of starting.
    return wait_for(process.cmdline, "a command line")


def test_bridge_is_not_on_the_bots_meter(tmp_path):
    player, metered = bridged(tmp_path), []

    class Watched:
        name, params = "watched", player.params

        def launch(self, config):
            process = player.launch(config)
            process.meter.sweep()
            metered.append(
                ([command_of(each)[-1] for each in process.meter.processes], bridge_process())
            )
            return process

    assert play(Watched(), RANDOM).faults == []
    commands, bridge = metered[0]
    assert commands == ["bot.py"]
    assert not bridge.is_running()


def test_dead_bridge_is_the_platforms_fault(tmp_path):
    player = bridged(tmp_path)

    class Unlucky:
        name, params = "unlucky", player.params

        def launch(self, config):
            process = player.launch(config)
            bridge_process().kill()
            return process

    with pytest.raises(MatchAbortedError, match="bridge"):
        play(Unlucky(), RANDOM)


def test_client_from_the_proto_files_alone_plays_a_match(tmp_path):
    result = play(LocalPlayer("bare", bare_client(tmp_path), tmp_path), RANDOM)
    assert result.faults == []
    assert result.journals[0].text == f"Ranks: {list(result.outcome.ranks)}\n"
