"""One bot in every language. At each decision it makes every call, and prints the answers.

It resigns at its third decision. A line that begins with "refused" holds an error's message.
"""

SOURCES = {}

SOURCES["python"] = """
from botfray import RESIGN, Bot, games, run
from botfray.sdk.json_lines import fields_of

def show(it):
    print(it.count, it.decisions, round(it.points[0] * 8), round(it.scores[1] * 8))

class Mine(Bot):
    def start(self, match):
        self.decisions = 0
        print(match.params["depth"])

    def act(self, turn):
        params = turn.match.params
        print(params["depth"], round(params["rate"] * 100), int(params["bold"]), params["style"])
        print(turn.text())
        state = turn.sample_state()
        twin = state.clone()
        show(turn.playouts(4))
        show(turn.playouts(4, turn.legal_actions[-1]))
        show(turn.playouts(4, state=state))
        while state.outcome is None:
            seat = state.to_act()[-1]
            actions = state.legal_actions(seat)
            action = actions[len(actions) // 2]
            kind = fields_of(state.action_detail(seat, action))["kind"]
            print(seat, len(actions), state.describe(seat, action), kind, state.observe(seat).round)
            state.apply(seat, action)
        outcome = state.outcome
        print(outcome.ranks[0], outcome.scores[1], outcome.reason, len(state.legal_actions(0)))
        print(state.text(games.SPECTATOR))
        print(twin.text(games.EVERYTHING))
        self.decisions += 1
        return turn.legal_actions[0] if self.decisions < 3 else RESIGN

run(Mine())
"""

SOURCES["node"] = """
import { EVERYTHING, RESIGN, SPECTATOR, run } from "./botfray/index.js";

const print = (...words) => console.log(words.join(" "));
const show = (it) => print(it.count, it.decisions, it.points[0] * 8, it.scores[1] * 8);
function refused(call) {
  try { call(); } catch (error) { print("refused", error.message); }
}
let decisions;
run({
  start(match) {
    decisions = 0;
    print(match.params.depth);
  },
  act(turn) {
    print(turn.param("depth"), turn.param("rate") * 100, +turn.param("bold"), turn.param("style"));
    print(turn.text());
    const state = turn.sampleState();
    const twin = state.clone();
    refused(() => turn.param("dept"));
    refused(() => state.apply(turn.seat, 7));
    show(turn.playouts(4));
    show(turn.playouts(4, turn.legalActions.at(-1)));
    show(state.playouts(4));
    while (!state.outcome) {
      const seat = state.toAct().at(-1);
      const actions = state.legalActions(seat);
      const action = actions[actions.length >> 1];
      const kind = state.detail(seat, action).kind;
      print(seat, actions.length, state.describe(seat, action), kind, state.observe(seat).round);
      state.apply(seat, action);
    }
    const { ranks, scores, reason } = state.outcome;
    print(ranks[0], scores[1], reason, state.legalActions(0).length);
    print(state.text(SPECTATOR));
    state.free();
    print(twin.text(EVERYTHING));
    refused(() => state.toAct());
    refused(() => state.clone());
    return ++decisions < 3 ? turn.legalActions[0] : RESIGN;
  },
});
"""

SOURCES["cpp"] = r"""
#include <iostream>
#include "botfray.hpp"

void print(const auto& first, const auto&... rest) {
    ((std::cout << first), ..., (std::cout << ' ' << rest)) << std::endl;
}
void show(const botfray::Playouts& it) {
    print(it.count, it.decisions, it.points[0] * 8, it.scores[1] * 8);
}
void refused(auto call) {
    try { call(); } catch (const std::exception& error) { print("refused", error.what()); }
}
struct Mine : botfray::Bot {
    int decisions = 0;
    void start(const botfray::Json& start) override {
        decisions = 0;
        print(start["params"]["depth"].integer());
    }
    botfray::Action act(botfray::Turn& turn) override {
        print(turn.param("depth").integer(), turn.param("rate").number * 100,
              turn.param("bold").flag(), turn.param("style").text);
        print(turn.text());
        botfray::State state = turn.sample_state();
        std::vector<botfray::State> twins;
        twins.push_back(state.clone());
        twins.push_back(state.clone());
        twins.erase(twins.begin());
        refused([&] { turn.param("dept"); });
        refused([&] { state.apply(turn.seat, 7); });
        show(turn.playouts(4));
        show(turn.playouts(4, turn.legal_actions.back()));
        show(state.playouts(4));
        while (!state.outcome()) {
            const int seat = state.to_act().back();
            const auto actions = state.legal_actions(seat);
            const auto action = actions[actions.size() / 2];
            const botfray::Json& kind = state.detail(seat, action)["kind"];
            print(seat, actions.size(), state.describe(seat, action), kind.text,
                  state.observe(seat)["round"].integer());
            state.apply(seat, action);
        }
        const botfray::Outcome outcome = *state.outcome();
        print(outcome.ranks[0], outcome.scores[1], outcome.reason, state.legal_actions(0).size());
        print(state.text(botfray::SPECTATOR));
        state.free();
        print(twins[0].text(botfray::EVERYTHING));
        refused([&] { state.to_act(); });
        refused([&] { state.clone(); });
        return ++decisions < 3 ? turn.legal_actions[0] : botfray::RESIGN;
    }
};
int main() { Mine bot; botfray::run(bot); }
"""

SOURCES["java"] = r"""
import botfray.*;
import java.util.*;

public class Bot extends Player {
    int decisions;

    static void print(Object... words) {
        StringJoiner line = new StringJoiner(" ", "", "\n");
        for (Object word : words) line.add(word.toString());
        System.out.writeBytes(line.toString().getBytes(java.nio.charset.StandardCharsets.UTF_8));
    }
    static void show(Playouts it) {
        print(it.count(), it.decisions(), (int) (it.points()[0] * 8), (int) (it.scores()[1] * 8));
    }
    static void refused(Runnable call) {
        try { call.run(); } catch (RuntimeException error) { print("refused", error.getMessage()); }
    }
    public void start(Json start) {
        decisions = 0;
        print(start.get("params").get("depth").integer());
    }
    public long act(Turn turn) {
        print(turn.param("depth").integer(), (int) (turn.param("rate").number() * 100),
              turn.param("bold").flag() ? 1 : 0, turn.param("style").text());
        print(turn.text());
        State state = turn.sampleState();
        try (State twin = state.clone()) {
            refused(() -> turn.param("dept"));
            refused(() -> state.apply(turn.seat, 7));
            show(turn.playouts(4));
            show(turn.playouts(4, turn.legalActions.get(turn.legalActions.size() - 1)));
            show(state.playouts(4));
            while (state.outcome().isEmpty()) {
                int seat = Collections.max(state.toAct());
                List<Long> actions = state.legalActions(seat);
                long action = actions.get(actions.size() / 2);
                print(seat, actions.size(), state.describe(seat, action),
                      state.detail(seat, action).get("kind"), state.observe(seat).get("round"));
                state.apply(seat, action);
            }
            State.Outcome outcome = state.outcome().get();
            print(outcome.ranks().get(0), outcome.scores().get(1), outcome.reason(),
                  state.legalActions(0).size());
            print(state.text(State.SPECTATOR));
            state.close();
            print(twin.text(State.EVERYTHING));
        }
        refused(state::toAct);
        refused(state::clone);
        return ++decisions < 3 ? turn.legalActions.get(0) : RESIGN;
    }
    public static void main(String[] arguments) throws Exception { new Bot().run(); }
}
"""

SOURCES["rust"] = r"""
mod botfray;
mod json;
use std::panic::{catch_unwind, set_hook, AssertUnwindSafe};

fn show(it: botfray::Playouts) {
    println!("{} {} {} {}", it.count, it.decisions, it.points[0] * 8.0, it.scores[1] * 8.0);
}
fn refused(call: impl FnOnce()) {
    set_hook(Box::new(|_| {}));
    if let Err(error) = catch_unwind(AssertUnwindSafe(call)) {
        println!("refused {}", error.downcast_ref::<String>().unwrap());
    }
    drop(std::panic::take_hook());
}
struct Mine(u32);
impl botfray::Bot for Mine {
    fn start(&mut self, start: &json::Json) {
        self.0 = 0;
        println!("{}", start["params"]["depth"].integer());
    }
    fn act(&mut self, turn: &mut botfray::Turn) -> botfray::Action {
        println!("{} {} {} {}", turn.param("depth").integer(), turn.param("rate").number() * 100.0,
                 turn.param("bold").boolean() as u8, turn.param("style").text());
        println!("{}", turn.text());
        let mut state = turn.sample_state();
        let twin = state.clone();
        refused(|| { turn.param("dept"); });
        refused(|| state.apply(turn.seat, 7));
        show(turn.playouts(4, None));
        show(turn.playouts(4, turn.legal_actions.last().copied()));
        show(state.playouts(4));
        while let Some(&seat) = state.to_act().last() {
            let actions = state.legal_actions(seat);
            let action = actions[actions.len() / 2];
            println!("{seat} {} {} {} {}", actions.len(), state.describe(seat, action),
                     state.detail(seat, action)["kind"].text(),
                     state.observe(seat)["round"].integer());
            state.apply(seat, action);
        }
        let outcome = state.outcome().unwrap();
        println!("{} {} {} {}", outcome.ranks[0], outcome.scores[1], outcome.reason,
                 state.legal_actions(0).len());
        println!("{}", state.text(botfray::SPECTATOR));
        drop(state);
        println!("{}", twin.text(botfray::EVERYTHING));
        self.0 += 1;
        if self.0 < 3 { turn.legal_actions[0] } else { botfray::RESIGN }
    }
}
fn main() -> std::io::Result<()> { botfray::run(Mine(0)) }
"""

SOURCES["go"] = r"""
package main

import ("fmt"; "bot/botfray")

func show(it botfray.Playouts) {
    fmt.Println(it.Count, it.Decisions, it.Points[0]*8, it.Scores[1]*8)
}
func refused(call func()) {
    defer func() { fmt.Println("refused", recover()) }()
    call()
}
type mine struct{ decisions int }
func (bot *mine) Start(start botfray.JSON) {
    bot.decisions = 0
    fmt.Println(start.Get("params").Get("depth").Int())
}
func (bot *mine) Act(turn *botfray.Turn) botfray.Action {
    bold := map[bool]int{true: 1}[turn.Param("bold").Bool()]
    fmt.Println(turn.Param("depth").Int(), turn.Param("rate").Number()*100, bold,
        turn.Param("style").Text())
    fmt.Println(turn.Text())
    state := turn.SampleState()
    twin := state.Clone()
    defer twin.Free()
    refused(func() { turn.Param("dept") })
    refused(func() { state.Apply(turn.Seat, 7) })
    show(turn.Playouts(4))
    show(turn.PlayoutsAfter(4, turn.LegalActions[len(turn.LegalActions)-1]))
    show(state.Playouts(4))
    for state.Outcome() == nil {
        seat := state.ToAct()[len(state.ToAct())-1]
        actions := state.LegalActions(seat)
        action := actions[len(actions)/2]
        fmt.Println(seat, len(actions), state.Describe(seat, action),
            state.Detail(seat, action).Get("kind").Text(), state.Observe(seat).Get("round").Int())
        state.Apply(seat, action)
    }
    outcome := state.Outcome()
    fmt.Println(outcome.Ranks[0], outcome.Scores[1], outcome.Reason, len(state.LegalActions(0)))
    fmt.Println(state.Text(botfray.Spectator))
    state.Free()
    fmt.Println(twin.Text(botfray.Everything))
    refused(func() { state.ToAct() })
    refused(func() { state.Clone() })
    if bot.decisions++; bot.decisions < 3 { return turn.LegalActions[0] }
    return botfray.Resign
}
func main() { botfray.Run(&mine{}) }
"""
