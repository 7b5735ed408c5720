"""Teams, three sides, simultaneous decisions and data packs, over real gRPC."""

import json
import re

import pytest

from botfray import games
from botfray.referee.verification import verify
from botfray.replays.reader import Replay
from tests.rigs.bots import RANDOM, bot_source, fault_kinds, local_player, play, write_bot
from tests.rigs.commands import botfray, output_of, refusal_of

TECH_PACK = games.get("tech").folder / "pack.toml"


def test_seats_that_are_due_together_think_at_the_same_time(tmp_path):
    # Nobody answers until all four have been asked, so asking in turn would time them out.
    meet = """
        open(f"asked-{turn.seat}", "w").close()
        while not all(os.path.exists(f"asked-{seat}") for seat in range(4)):
            time.sleep(0.01)
    """
    assert play(*[local_player(tmp_path, bot_source(act=meet))] * 4, game="tech").faults == []


def test_fault_of_one_seat_loses_a_tech_match_for_its_team(tmp_path):
    broken = local_player(tmp_path, bot_source(act="assert self.decisions < 3"))
    result = play(RANDOM, RANDOM, broken, RANDOM, game="tech")
    assert (fault_kinds(result), result.outcome.ranks) == ([(2, "crash")], (2, 1, 2, 1))


@pytest.mark.parametrize("source", [bot_source(act="assert self.decisions < 9"), "1 / 0"])
def test_with_three_sides_the_forfeiter_is_last_and_the_rest_play_on(source, tmp_path):
    result = play(
        RANDOM, local_player(tmp_path, source), RANDOM, game="tactical-tech", variant="three"
    )
    assert (fault_kinds(result), result.outcome.ranks[1]) == ([(1, "crash")], 3)
    assert result.outcome.reason != "forfeit"
    assert min(result.seat_decisions[0], result.seat_decisions[2]) > 30
    assert verify(Replay(result.replay)).rerun


def test_one_bot_for_each_team_holds_both_its_seats():
    lines = output_of(botfray("play", "tech", "greedy", "random", "--matches", "2", "--json"))
    seatings = [[p["name"] for p in json.loads(line)["players"]] for line in lines.splitlines()]
    assert seatings == [["greedy", "random"] * 2, ["random", "greedy"] * 2]
    assert "takes 2 or 4 bots, not 3" in refusal_of(botfray("play", "tech", *["random"] * 3), 2)


def test_own_pack_reaches_the_bots_and_the_replay(tmp_path):
    pack = tmp_path / "mine.toml"
    pack.write_text(re.sub(r"(?m)^supply = 7", "supply = 5", TECH_PACK.read_text()), "utf-16")
    digest = games.get("tech").read_pack(pack).digest
    assert digest != games.get("tech").setup().pack_digest
    bot = write_bot(
        tmp_path / "bot", bot_source(act="print(turn.sample_state().setup.pack_digest)")
    )
    done = botfray(
        "play", "tech:duel", bot, "greedy", "--pack", pack, "--logs", "--replay", tmp_path / "r"
    )
    assert "forfeits" not in output_of(done)
    assert digest in done.stderr
    pack.unlink()
    replay = Replay.open(tmp_path / "r")
    assert (replay.header.setup.pack_digest, verify(replay).rerun) == (digest, True)


def test_faulty_pack_is_refused_with_file_key_and_reason(tmp_path):
    (tmp_path / "mine.toml").write_text(f"colour = 1\n{TECH_PACK.read_text()}")
    done = botfray("play", "tech", "random", "random", "--pack", "mine.toml", cwd=tmp_path)
    assert refusal_of(done) == "mine.toml: colour: unknown key."
