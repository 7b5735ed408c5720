"""The text of a turn, the rules page, and the manual's bot against a stand-in for a model."""

import json
import os
import re
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from random import Random

import pytest

from botfray import games
from botfray.referee.driver import MatchDriver
from botfray.referee.limits import Limits
from botfray.referee.players import LocalPlayer
from botfray.sdk.match import Match
from botfray.sdk.turn import Turn
from tests.rigs.bots import RANDOM, play, write_bot
from tests.rigs.commands import botfray, output_of, refusal_of
from tests.rigs.manual import example
from tests.rigs.plugins import Plugins


@pytest.mark.parametrize("game", games.every(), ids=games.IDS)
def test_text_has_the_seats_own_events_its_view_and_its_choices(game):
    driver, rng = MatchDriver(game.setup(), seed=1), Random(1)
    state, match = driver.state, Match(driver.start_message(0, Limits()).start)
    mark, told_in_all = 0, 0
    while (due := state.to_act()) and driver.decisions < 80:
        if 0 in due:
            text = Turn(match, driver.turn_message(0, 10).turn).text()
            told = "".join(f"  {event.text}\n" for event in state.events(0, mark) if event.text)
            choices = [f"  {each}: {state.describe(0, each)}" for each in state.legal_actions(0)]
            assert text == (f"Recent events:\n{told}\n" if told else "") + "\n".join(
                [state.text(0).rstrip(), "", "Legal actions:", *choices]
            )
            mark, told_in_all = state.event_mark, told_in_all + len(told)
        driver.advance({seat: rng.choice(state.legal_actions(seat)) for seat in due})
    assert told_in_all


def test_command_prints_the_rules_page(tmp_path):
    page = games.get("tag-raid").rules_page.read_text(encoding="utf-8")
    assert output_of(botfray("games", "--rules", "TAG Raid:royale")) == page
    assert json.loads(output_of(botfray("games", "--rules", "tag-raid", "--json")))["rules"] == page
    assert "Unknown game 'chess'" in refusal_of(botfray("games", "--rules", "chess"), 2)
    plugins = Plugins(tmp_path).add_new_game("cards")
    (plugins.packages / "botfray_cards/rules.md").unlink()
    done = botfray("games", "--rules", "cards", environment=plugins.environment)
    assert "Cards has no rules page" in refusal_of(done)


class StandIn(BaseHTTPRequestHandler):
    """Gives the replies of its server's script, and then always picks the last legal action."""

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append((self.path, self.headers["Authorization"], body))
        last = re.findall(r"^  (\d+): ", body["messages"][1]["content"], re.M)[-1]
        reply = next(self.server.script, f"Not ACTION: 1, I think.\n**Action:** {last}")
        if reply is TimeoutError:
            self.rfile.read()  # It returns once the bot has given up and closed the connection.
            return
        answer = json.dumps({"choices": [{"message": {"content": reply}}]}).encode()
        self.send_response(reply if isinstance(reply, int) else 200)
        self.send_header("Content-Length", str(len(answer)))
        self.end_headers()
        self.wfile.write(answer)

    def log_message(self, *_):
        pass


@pytest.fixture
def model():
    with ThreadingHTTPServer(("127.0.0.1", 0), StandIn) as server:
        server.requests, server.script = [], iter(())
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def notes_of_a_match(model, folder, seconds=30, **limits):
    environment = os.environ | {
        "OPENAI_BASE_URL": f"http://127.0.0.1:{model.server_port}/v1/",
        "OPENAI_MODEL": "stand-in",
        "OPENAI_API_KEY": "open-sesame",
        "SECONDS_A_DECISION": str(seconds),
        "no_proxy": "127.0.0.1",
    }
    write_bot(folder, example("language-models.md", "python"))
    player = LocalPlayer("llm", [sys.executable, "bot.py"], folder, environment)
    result = play(player, RANDOM, game="tech", variant="duel", **limits)
    assert result.faults == [], result.journals[0].text
    return [note for _, note in result.journals[0].notes]


def test_manuals_bot_plays_the_models_choice_and_copes_with_bad_answers(model, tmp_path):
    model.script = iter(["ACTION: 7", None, "I resign.", 500, "ACTION: 99999999999"])
    notes = notes_of_a_match(model, tmp_path, bank=600, increment=60)
    assert "no legal action in 3 replies" in notes[0]
    assert "500 Internal Server Error" in notes[1]
    assert all("**Action:**" in note for note in notes[2:])
    path, key, first = model.requests[0]
    assert (path, key, first["model"]) == ("/v1/chat/completions", "Bearer open-sesame", "stand-in")
    assert games.get("tech").rules_page.read_text("utf-8") in first["messages"][0]["content"]
    assert "You are Seat 0." in first["messages"][1]["content"]
    *_, reply, complaint = model.requests[1][2]["messages"]
    assert (reply["content"], complaint["content"][:24]) == (
        "ACTION: 7",
        "That is no legal action.",
    )
    # The next turn's events show that the action which the model named was the one played.
    chosen_in, following = (model.requests[at][2]["messages"][1]["content"] for at in (5, 6))
    square = chosen_in.rpartition(" ")[2]
    assert re.search(rf"Seat 0 .*\b{square}\b", following.partition("\n\n")[0])


def test_manuals_bot_does_not_wait_for_a_silent_model(model, tmp_path):
    model.script = iter([TimeoutError] * 100)
    notes = notes_of_a_match(model, tmp_path, seconds=0.05, bank=600)
    assert set(notes) == {"Playing at random: TimeoutError()"}


def test_manuals_bot_keeps_to_the_clock_of_a_trial(model, tmp_path):
    assert "too short to ask" in notes_of_a_match(model, tmp_path)[0]
    assert model.requests == []
