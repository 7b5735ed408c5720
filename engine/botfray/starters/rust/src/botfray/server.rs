//! Starts the rules server as a child of the bot, and calls it through pipes.

use std::env;
use std::io::{BufRead, BufReader, Write};
use std::process::{ChildStdin, ChildStdout, Command, Stdio};
use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::json::Json;

struct RulesServer {
    pipes: Option<Pipes>,
    /// The bridge's lines are kept until a call needs them, so a bot that makes none pays nothing.
    unsent_start: Option<String>,
    unsent_turn: Option<String>,
}

static SERVER: Mutex<RulesServer> =
    Mutex::new(RulesServer { pipes: None, unsent_start: None, unsent_turn: None });

fn server() -> MutexGuard<'static, RulesServer> {
    SERVER.lock().unwrap_or_else(PoisonError::into_inner)
}

pub fn begin_match(line: String) {
    let mut server = server();
    (server.unsent_start, server.unsent_turn) = (Some(line), None);
}

pub fn begin_turn(line: String) {
    server().unsent_turn = Some(line);
}

/// Returns a call's result, and panics with the reason if it is refused. `arguments` are JSON
/// values with commas between them.
#[track_caller]
pub fn call(name: &str, arguments: &str) -> Json {
    match try_call(name, arguments) {
        Ok(result) => result,
        Err(reason) => panic!("{reason}"),
    }
}

pub fn try_call(name: &str, arguments: &str) -> Result<Json, String> {
    let server = &mut *server();
    let pipes = match &mut server.pipes {
        Some(pipes) => pipes,
        none => none.insert(Pipes::launch()?),
    };
    for line in [server.unsent_start.take(), server.unsent_turn.take()].into_iter().flatten() {
        pipes.request("message", &line)?;
    }
    pipes.request(name, arguments)
}

struct Pipes {
    calls: ChildStdin,
    answers: BufReader<ChildStdout>,
}

impl Pipes {
    fn launch() -> Result<Pipes, String> {
        let python = env::var_os("BOTFRAY_PYTHON")
            .ok_or("BOTFRAY_PYTHON is not set. Start the bot with a current Botfray.")?;
        let child = Command::new(python)
            .args(["-P", "-m", "botfray.sdk.rules_server"])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .map_err(|error| format!("The rules server could not be started: {error}"))?;
        let (calls, answers) = child.stdin.zip(child.stdout).expect("Both streams are piped");
        Ok(Pipes { calls, answers: BufReader::new(answers) })
    }

    fn request(&mut self, name: &str, arguments: &str) -> Result<Json, String> {
        let comma = if arguments.is_empty() { "" } else { "," };
        let mut line = String::new();
        let sent = self.calls.write_all(format!("[\"{name}\"{comma}{arguments}]\n").as_bytes());
        if sent.and_then(|_| self.answers.read_line(&mut line)).is_err() || !line.ends_with('\n') {
            return Err("The rules server has stopped. The bot's log may say why.".into());
        }
        let Json::Object(mut answer) = Json::parse(&line) else {
            return Err(format!("That line is not from the rules server: {line}"));
        };
        match answer.remove("error") {
            Some(reason) => Err(reason.text().into()),
            None => Ok(answer.remove("result").unwrap_or(Json::Null)),
        }
    }
}
