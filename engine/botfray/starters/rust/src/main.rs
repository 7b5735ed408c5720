// A bot to start from. It plays any game: it likes to attack, dislikes passing, and is otherwise
// random. Your game's page on the site gives the rules and the observation's fields.
//
// println!("{:?}", turn.observation()) shows what the bot sees, with: botfray play ... --logs
mod botfray;
mod json;

use botfray::{Action, Bot, Turn};
use json::Json;

fn value(detail: &Json) -> f64 {
    let kind = detail["kind"].text();
    if ["ATTACK", "CAPTURE", "KILL", "SHOOT"].iter().any(|word| kind.contains(word)) {
        2.0
    } else if kind == "KIND_PASS" || kind.starts_with("KIND_END_") {
        0.5
    } else {
        1.0
    }
}

struct MyBot;

impl Bot for MyBot {
    /// Returns one of turn.legal_actions.
    fn act(&mut self, turn: &mut Turn) -> Action {
        let (mut best, mut best_appeal) = (0, -1.0);
        for action in turn.legal_actions.clone() {
            let appeal = value(turn.detail(action)) + turn.random();
            if appeal > best_appeal {
                (best, best_appeal) = (action, appeal);
            }
        }
        turn.note = format!("I chose: {}", turn.describe(best));
        best
    }
}

fn main() -> std::io::Result<()> {
    botfray::run(MyBot)
}
