"""`turn.mark` in each language's starter, built with the real toolchain."""

import sys

import pytest

from botfray import games, wire
from botfray.builds.local import local_player_for
from botfray.builds.program import Program
from botfray.bundles.bundle import open_bundle
from botfray.referee.players import LocalPlayer
from botfray.starters import LANGUAGES, write_starter
from tests.rigs.bots import RANDOM, play, write_bot

# Each bot makes two marks at its first decision, and none at its second. At its third it makes far
# too many, with the longest texts and note that there can be, and resigns.
SOURCES = {
    "python": (
        "bot.py",
        """
from botfray import RESIGN, Bot, run
class Mine(Bot):
    decisions = 0
    def act(self, turn):
        self.decisions += 1
        if self.decisions == 1:
            turn.mark("c3", 'é "x"', "red")
            turn.mark(0)
        if self.decisions < 3:
            return turn.legal_actions[0]
        long = "😀" * 5000
        turn.note(long)
        turn.mark(44, "abcdefghijklmnopqrstuvwxyz", "#00ff00")
        for _ in range(5000):
            turn.mark(long, long, long)
        return RESIGN
run(Mine())
""",
    ),
    "node": (
        "bot.js",
        """
import { RESIGN, run } from "./botfray/index.js";
let decisions = 0;
run({
  act(turn) {
    if (++decisions === 1) {
      turn.mark("c3", 'é "x"', "red");
      turn.mark(0);
    }
    if (decisions < 3) return turn.legalActions[0];
    const long = "語".repeat(5000);
    turn.note(long);
    turn.mark(44, "abcdefghijklmnopqrstuvwxyz", "#00ff00");
    for (let count = 0; count < 5000; count++) turn.mark(long, long, long);
    return RESIGN;
  },
});
""",
    ),
    "cpp": (
        "bot.cpp",
        r"""
#include "botfray.hpp"
struct Mine : botfray::Bot {
    int decisions = 0;
    botfray::Action act(botfray::Turn& turn) override {
        if (++decisions == 1) {
            turn.mark("c3", "é \"x\"", "red");
            turn.mark(0);
        }
        if (decisions < 3) return turn.legal_actions[0];
        for (int count = 0; count < 5000; ++count) turn.note += "😀";
        turn.mark(44, "abcdefghijklmnopqrstuvwxyz", "#00ff00");
        for (int count = 0; count < 5000; ++count) turn.mark(turn.note, turn.note, turn.note);
        return botfray::RESIGN;
    }
};
int main() { Mine bot; botfray::run(bot); }
""",
    ),
    "java": (
        "Bot.java",
        r"""
import botfray.*;
public class Bot extends Player {
    int decisions = 0;
    public long act(Turn turn) {
        if (++decisions == 1) {
            turn.mark("c3", "é \"x\"", "red");
            turn.mark(0);
        }
        if (decisions < 3) return turn.legalActions.get(0);
        turn.note = "😀".repeat(5000);
        turn.mark(44, "abcdefghijklmnopqrstuvwxyz", "#00ff00");
        for (int count = 0; count < 5000; count++) turn.mark(turn.note, turn.note, turn.note);
        return RESIGN;
    }
    public static void main(String[] arguments) throws Exception { new Bot().run(); }
}
""",
    ),
    "rust": (
        "src/main.rs",
        r"""
mod botfray;
mod json;
struct Mine(u32);
impl botfray::Bot for Mine {
    fn act(&mut self, turn: &mut botfray::Turn) -> botfray::Action {
        self.0 += 1;
        if self.0 == 1 {
            turn.mark("c3", "é \"x\"", "red");
            turn.mark(0, "", "");
        }
        if self.0 < 3 { return turn.legal_actions[0]; }
        let long = "😀".repeat(5000);
        turn.note = long.clone();
        turn.mark(44, "abcdefghijklmnopqrstuvwxyz", "#00ff00");
        for _ in 0..5000 { turn.mark(&long, &long, &long); }
        botfray::RESIGN
    }
}
fn main() -> std::io::Result<()> { botfray::run(Mine(0)) }
""",
    ),
    "go": (
        "main.go",
        r"""
package main
import ("strings"; "bot/botfray")
type mine struct{ decisions int }
func (bot *mine) Act(turn *botfray.Turn) botfray.Action {
    if bot.decisions++; bot.decisions == 1 {
        turn.Mark("c3", "é \"x\"", "red")
        turn.Mark(0, "", "")
    }
    if bot.decisions < 3 { return turn.LegalActions[0] }
    turn.Note = strings.Repeat("😀", 5000)
    turn.Mark(44, "abcdefghijklmnopqrstuvwxyz", "#00ff00")
    for count := 0; count < 5000; count++ { turn.Mark(turn.Note, turn.Note, turn.Note) }
    return botfray.Resign
}
func main() { botfray.Run(&mine{}) }
""",
    ),
}
NEEDS = {"rust": ["cargo"], "go": ["go"]}


@pytest.mark.parametrize(
    "language",
    [pytest.param(each, marks=pytest.mark.needs(*NEEDS.get(each, []))) for each in LANGUAGES],
)
def test_starter_draws_marks_and_cannot_overfill_a_message(tmp_path, monkeypatch, language):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    folder, (entry, source) = tmp_path / "mine", SOURCES[language]
    write_starter(folder, games.get("tactigonium"), language)
    (folder / entry).write_text(source, encoding="utf-8")
    program = Program.from_bundle(open_bundle(folder, tmp_path / "unpacked"))
    result = play(local_player_for("mine", program), RANDOM)
    journal = result.journals[0]
    assert (result.faults, result.outcome.reason) == ([], "resignation"), journal.text
    assert [marks for _, marks in journal.marks] == [
        [
            {"place": "c3", "label": 'é "x"', "colour": "red"},
            {"place": "a1", "label": "", "colour": ""},
        ],
        [{"place": "e9", "label": "abcdefghijklmnop", "colour": "#00ff00"}],
    ]
    assert journal.text.count(f"A move keeps {wire.MAX_MOVE_MARKS} marks") == 1


@pytest.mark.parametrize(
    ("marks", "kept"),
    [
        ("[{'place': 'c3', 'label': 1.5, 'color': 'red'}]", [("c3", "1.5", "red")]),
        ("[{'place': 0, 'label': None}, 'b1', None, {}, [[]]]", [("a1", "", ""), ("b1", "", "")]),
        ("{'place': 1, 'label': '\\ud800'}", [("b1", "?", "")]),
        ("[{'place': 0, 'label': 'x' * 900}] * 1000", [("a1", "x" * 16, "")] * 300),
    ],
)
def test_bridge_takes_marks_of_any_form_and_size(tmp_path, marks, kept):
    source = (
        "import json, sys\n"
        "print(json.dumps({'hello': {}}), flush=True)\n"
        "for line in sys.stdin:\n"
        "    if turn := json.loads(line).get('turn'):\n"
        f"        answer = {{'turn_id': turn['id'], 'marks': {marks}}}\n"
        "        print(json.dumps({'resignation': answer}), flush=True)\n"
    )
    command = [sys.executable, "bot.py"]
    result = play(LocalPlayer("lines", command, write_bot(tmp_path, source), bridged=True), RANDOM)
    assert result.faults == []
    assert [tuple(mark.values()) for mark in result.journals[0].marks[0][1]] == kept
