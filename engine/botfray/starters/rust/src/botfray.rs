//! Speaks to Botfray's stdio bridge. docs/languages.md describes it.
#![allow(dead_code)]

mod server;
mod state;

use std::fmt::Display;
use std::io::{self, BufRead, Write};

use crate::json::{quote, Json};
#[allow(unused_imports)]
pub use state::{Outcome, Playouts, State, Viewer, EVERYTHING, SPECTATOR};

pub type Action = i64;

/// Return this from act() to give up the match.
pub const RESIGN: Action = Action::MIN;

/// One more than the engine keeps, so that it notices the excess and says so in the log.
const MOST_MARKS_SENT: usize = 301;

pub trait Bot {
    /// Takes a Start of bot.proto.
    fn start(&mut self, _start: &Json) {}

    fn act(&mut self, turn: &mut Turn) -> Action;

    /// Takes an End of bot.proto.
    fn end(&mut self, _end: &Json) {}

    /// Without described actions, turns are smaller and quicker to read.
    fn wants_described_actions(&self) -> bool {
        true
    }
}

/// One decision, as a bot sees it.
pub struct Turn<'a> {
    /// A Turn of bot.proto.
    pub message: &'a Json,
    pub seat: usize,
    pub legal_actions: Vec<Action>,
    /// Shown beside this move in the viewer, to you alone.
    pub note: String,
    /// As JSON.
    marks: Vec<String>,
    params: &'a Json,
    random_state: &'a mut u64,
}

impl<'a> Turn<'a> {
    pub fn observation(&self) -> &'a Json {
        &self.message["observation"]
    }

    pub fn events(&self) -> &'a [Json] {
        self.message["events"].items()
    }

    /// In seconds.
    pub fn time_left(&self) -> f64 {
        self.message["time_left_ms"].number() / 1000.0
    }

    pub fn describe(&self, action: Action) -> &'a str {
        self.described(action)["text"].text()
    }

    pub fn detail(&self, action: Action) -> &'a Json {
        &self.described(action)["detail"]
    }

    /// A parameter of bot.toml, with the value that it has in this match.
    #[track_caller]
    pub fn param(&self, name: &str) -> &'a Json {
        assert!(self.params.has(name), "There is no parameter {name}. Declare it in bot.toml.");
        &self.params[name]
    }

    /// The recent events, what this seat knows, and each legal action by its number.
    #[track_caller]
    pub fn text(&self) -> String {
        server::call("turn_text", "").text().into()
    }

    /// A whole state that agrees with all that this seat has seen. The rest is drawn at random.
    #[track_caller]
    pub fn sample_state(&self) -> State {
        State::new(server::call("sample", ""))
    }

    /// Plays `count` fresh samples to their ends with random actions, after `action` if it is given.
    #[track_caller]
    pub fn playouts(&self, count: usize, action: Option<Action>) -> Playouts {
        Playouts::run(&action.map_or(count.to_string(), |first| format!("{count},{first}")))
    }

    /// Draws on a square at this move, for you alone. `place` is its name or its number. The label
    /// and the colour may be empty.
    pub fn mark(&mut self, place: impl Display, label: impl Display, colour: &str) {
        if self.marks.len() < MOST_MARKS_SENT {
            let [place, label, colour] = [place.to_string(), label.to_string(), colour.to_string()]
                .map(|text| quote(&text.chars().take(16).collect::<String>()));
            self.marks.push(format!("{{\"place\":{place},\"label\":{label},\"colour\":{colour}}}"));
        }
    }

    /// From 0 up to 1. It is seeded for this seat: use only this, and your play can be repeated.
    pub fn random(&mut self) -> f64 {
        // This is SplitMix64, since the standard library has no generator.
        *self.random_state = self.random_state.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mut bits = *self.random_state;
        bits = (bits ^ (bits >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        bits = (bits ^ (bits >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        ((bits ^ (bits >> 31)) >> 11) as f64 / (1u64 << 53) as f64
    }

    fn described(&self, action: Action) -> &'a Json {
        match self.legal_actions.iter().position(|&legal| legal == action) {
            Some(index) => &self.message["described_actions"][index],
            None => panic!("Action {action} is not legal now."),
        }
    }
}

/// Plays the seat that this process was started for. Load your tables first: start-up has its own
/// time budget.
pub fn run(mut bot: impl Bot) -> io::Result<()> {
    // The bridge sends all other output to the log.
    let send = |kind: &str, fields: String| {
        let mut bridge = io::stdout().lock();
        writeln!(bridge, "{{\"{kind}\":{{{fields}}}}}")?;
        bridge.flush()
    };
    send("hello", format!("\"described_actions\":{}", bot.wants_described_actions()))?;

    let (mut seat, mut random_state, mut params) = (0, 0, Json::Null);
    for line in io::stdin().lock().lines() {
        let line = line?;
        let message = Json::parse(&line);
        if message.has("start") {
            seat = message["start"]["seat"].integer() as usize;
            random_state = message["start"]["bot_seed"].text().parse().unwrap_or(0);
            params = message["start"]["params"].clone();
            server::begin_match(line);
            bot.start(&message["start"]);
        } else if message.has("turn") {
            server::begin_turn(line);
            let message = &message["turn"];
            let mut turn = Turn {
                message,
                seat,
                legal_actions: message["legal_actions"].items().iter().map(Json::integer).collect(),
                note: String::new(),
                marks: Vec::new(),
                params: &params,
                random_state: &mut random_state,
            };
            let action = bot.act(&mut turn);
            let note: String = turn.note.chars().take(1000).collect();
            let (id, marks) = (message["id"].integer(), turn.marks.join(","));
            let fields = format!("\"turn_id\":{id},\"note\":{},\"marks\":[{marks}]", quote(&note));
            match action {
                RESIGN => send("resignation", fields)?,
                _ => send("move", format!("{fields},\"action\":{action}"))?,
            }
        } else if message.has("end") {
            bot.end(&message["end"]);
        }
    }
    Ok(())
}
