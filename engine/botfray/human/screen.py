"""What passes between a person's seat and the terminal or page at which they sit."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any, Literal, Protocol

from botfray.documents import parse_json
from botfray.errors import BotfrayError
from botfray.human.advice import Hint
from botfray.referee.faults import Fault
from botfray.replays.step import Step
from botfray.rules.outcome import RESIGNATION, Outcome
from botfray.sdk.choices import Choice
from botfray.sdk.turn import Turn

MAX_REPLY_BYTES = 2_000
# How long `Screen.poll` should wait for a reply, unless nothing else can happen meanwhile.
POLL_SECONDS = 0.1
# What a fault's text calls a person. On their own screen it becomes "You".
THE_PLAYER = "The player"
_PLACES = {2: "second", 3: "third", 4: "fourth"}


@dataclass(frozen=True)
class Prompt:
    """A decision that is put to the person."""

    # It is random, so that it counts nothing, and a stale page's reply never fits a later turn.
    id: str
    turn: Turn
    choices: list[Choice]
    is_setting_up: bool

    def as_json(self) -> dict[str, Any]:
        turn = self.turn
        return {
            "id": self.id,
            "actions": [{"action": it, "text": turn.describe(it)} for it in turn.legal_actions],
            "choices": [asdict(choice) for choice in self.choices],
            "is_setting_up": self.is_setting_up,
        }


@dataclass(frozen=True)
class Reply:
    """What the person does. All but a resignation answer the prompt whose id is `turn`."""

    kind: Literal["play", "hint", "set-up", "resign"]
    turn: str = ""
    actions: Sequence[int] = ()

    @staticmethod
    def parse(body: bytes) -> "Reply":
        """Reads a page's reply, or raises `BotfrayError`."""
        if len(body) > MAX_REPLY_BYTES:
            raise BotfrayError(f"A reply may have at most {MAX_REPLY_BYTES:,} bytes.")
        match parse_json(body.decode(errors="replace"), "The reply"):
            case {"kind": "resign"}:
                return Reply("resign")
            case {"kind": "hint" | "set-up" as kind, "turn": str(turn)} if turn.isalnum():
                return Reply(kind, turn)
            case {"kind": "play", "turn": str(turn), "actions": [_, *_] as actions} if (
                turn.isalnum() and all(type(action) is int for action in actions)
            ):
                return Reply("play", turn, actions)
        raise BotfrayError("A reply must play, ask for a hint or a set-up, or resign.")

    def check(self, prompt: dict[str, Any] | None) -> None:
        """Raises `BotfrayError` unless this fits the open prompt, which is given as its JSON."""
        if self.kind == "resign":
            return
        if prompt is None or prompt["id"] != self.turn:
            raise BotfrayError("That turn is over.")
        if self.kind == "set-up" and not prompt["is_setting_up"]:
            raise BotfrayError("The set-up is over.")
        if self.kind == "play" and all(it["action"] != self.actions[0] for it in prompt["actions"]):
            raise BotfrayError("That action is not legal now.")


class Screen(Protocol):
    """Where the person sits. One thread makes all these calls."""

    def show(self, steps: Sequence[Step], prompt: Prompt | None) -> None:
        """Takes new steps, which hold every seat's secrets, and the decision that follows them."""

    def show_hint(self, prompt: Prompt, hint: Hint) -> None: ...

    def poll(self) -> Reply | None:
        """Returns the person's latest reply. It may return the same one again."""


def ending_json(
    sides: Sequence[int], seat: int, outcome: Outcome, faults: Sequence[Fault]
) -> dict[str, Any]:
    """Returns the ending as static/play.js takes it. The game's board adds the deciding figures."""
    rank = outcome.ranks[seat]
    level = {side for side, other in zip(sides, outcome.ranks, strict=True) if other == rank}
    if rank == 1:
        text = "You win!" if len(level) == 1 else "It is a draw."
    elif len(set(sides)) > 2:
        text = f"You come {_PLACES[rank]}."
    else:
        text = "You resigned." if outcome.reason == RESIGNATION else "You lose."
    causes = [fault.detail.replace(THE_PLAYER, "You") for fault in faults]
    return {"text": " ".join([text, *causes]), "outcome": asdict(outcome)}
