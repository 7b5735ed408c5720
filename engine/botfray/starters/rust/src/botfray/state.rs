//! States to search on. docs/rules-in-any-language.md describes them.

use super::server::{call, try_call};
use super::Action;
use crate::json::Json;

/// Who is looking at a state. A seat's number turns into one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Viewer(i64);

pub const SPECTATOR: Viewer = Viewer(-1);
pub const EVERYTHING: Viewer = Viewer(-2);

impl From<usize> for Viewer {
    fn from(seat: usize) -> Viewer {
        Viewer(seat as i64)
    }
}

/// How a match ended, by seat. The best rank is 1.
#[derive(Clone, Debug, PartialEq)]
pub struct Outcome {
    pub ranks: Vec<i64>,
    pub scores: Vec<i64>,
    pub reason: String,
}

/// The results of a batch of playouts. `points` and `scores` are means, by seat.
#[derive(Clone, Debug, PartialEq)]
pub struct Playouts {
    pub count: usize,
    pub decisions: usize,
    pub points: Vec<f64>,
    pub scores: Vec<f64>,
}

impl Playouts {
    #[track_caller]
    pub(super) fn run(arguments: &str) -> Playouts {
        let result = call("playouts", arguments);
        let numbers = |key: &str| result[key].items().iter().map(Json::number).collect();
        Playouts {
            count: result["count"].integer() as usize,
            decisions: result["decisions"].integer() as usize,
            points: numbers("points"),
            scores: numbers("scores"),
        }
    }
}

/// A whole match in progress, which the rules server holds. Dropping it frees it.
#[derive(Debug)]
pub struct State {
    number: i64,
    status: Json,
}

impl State {
    pub(super) fn new(status: Json) -> State {
        State { number: status["state"].integer(), status }
    }

    /// The seats that are due. There are none when the match is over.
    pub fn to_act(&self) -> Vec<usize> {
        self.status["to_act"].items().iter().map(|seat| seat.integer() as usize).collect()
    }

    /// Empty for a seat that is not due.
    pub fn legal_actions(&self, seat: usize) -> Vec<Action> {
        integers(&self.status["legal_actions"][seat])
    }

    pub fn outcome(&self) -> Option<Outcome> {
        let ended = &self.status["outcome"];
        self.status.has("outcome").then(|| Outcome {
            ranks: integers(&ended["ranks"]),
            scores: integers(&ended["scores"]),
            reason: ended["reason"].text().into(),
        })
    }

    /// Plays the action, and then all forced ones. An illegal one panics and changes nothing.
    #[track_caller]
    pub fn apply(&mut self, seat: usize, action: Action) {
        self.status = call("apply", &format!("{},{seat},{action}", self.number));
    }

    #[track_caller]
    pub fn observe(&self, viewer: impl Into<Viewer>) -> Json {
        call("observe", &format!("{},{}", self.number, viewer.into().0))
    }

    #[track_caller]
    pub fn text(&self, viewer: impl Into<Viewer>) -> String {
        call("text", &format!("{},{}", self.number, viewer.into().0)).text().into()
    }

    #[track_caller]
    pub fn describe(&self, seat: usize, action: Action) -> String {
        call("describe", &format!("{},{seat},{action}", self.number)).text().into()
    }

    #[track_caller]
    pub fn detail(&self, seat: usize, action: Action) -> Json {
        call("detail", &format!("{},{seat},{action}", self.number))
    }

    /// Plays `count` clones to their ends with random actions.
    #[track_caller]
    pub fn playouts(&self, count: usize) -> Playouts {
        Playouts::run(&format!("{count},null,{}", self.number))
    }
}

impl Clone for State {
    fn clone(&self) -> State {
        State::new(call("clone", &self.number.to_string()))
    }
}

impl Drop for State {
    fn drop(&mut self) {
        // It fails only if the server has stopped, and then its states have gone with it.
        let _ = try_call("free", &self.number.to_string());
    }
}

fn integers(list: &Json) -> Vec<i64> {
    list.items().iter().map(Json::integer).collect()
}
