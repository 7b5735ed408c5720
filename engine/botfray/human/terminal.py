"""A person's seat at the terminal."""

import signal
import sys
import time
from collections.abc import Sequence

from botfray.human.advice import Hint
from botfray.human.screen import Prompt, Reply
from botfray.replays.step import Step
from botfray.rules.game import Messages
from botfray.rules.viewers import bit


class Terminal:
    """Prints what the seat sees, lists its actions by number, and reads one."""

    def __init__(self, seat: int, messages: Messages) -> None:
        self._seat, self._messages = seat, messages
        self._prompt: Prompt | None = None
        self._hint: Hint | None = None

    def show(self, steps: Sequence[Step], prompt: Prompt | None) -> None:
        for step in steps:
            for audience, event in step.events:
                if audience & bit(self._seat):
                    print(self._messages.event.FromString(event).text)
        self._prompt, self._hint = prompt, None
        if prompt is not None:
            turn = prompt.turn
            print(f"\n{turn.position_text()}\n\nYou are seat {self._seat}.")
            for number, action in enumerate(turn.legal_actions, start=1):
                print(f"{number:>4}. {turn.describe(action)}")

    def show_hint(self, prompt: Prompt, hint: Hint) -> None:
        self._hint = hint
        print(f"Hint: {hint.text.rstrip('.')}. Press Enter to play it.")

    def poll(self) -> Reply | None:
        if (prompt := self._prompt) is None:
            time.sleep(0.01)
            return None
        legal = {str(number): it for number, it in enumerate(prompt.turn.legal_actions, start=1)}
        words = "hint, setup or resign" if prompt.is_setting_up else "hint or resign"
        try:
            typed = _ask(f"Your move (1-{len(legal)}, {words}): ").strip().rstrip(".").lower()
        except EOFError:
            print("\nThe input has ended, so you resign.")
            typed = "resign"
        if typed in ("hint", "h", "?"):
            if self._hint:
                self.show_hint(prompt, self._hint)
            return Reply("hint", prompt.id)
        if typed in legal:
            reply = Reply("play", prompt.id, [legal[typed]])
        elif not typed and self._hint:
            reply = Reply("play", prompt.id, self._hint.actions)
        elif typed in ("setup", "set-up") and prompt.is_setting_up:
            reply = Reply("set-up", prompt.id)
        elif typed == "resign":
            reply = Reply("resign")
        else:
            print(f"Type a number from 1 to {len(legal)}, or {words}.")
            return None
        self._prompt = None
        return reply


def _ask(question: str) -> str:
    if sys.platform == "win32":
        return input(question)
    # A signal that another thread takes, or that comes just before the read, does not end the read.
    # The alarm does, and Python then handles every signal that is waiting.
    before = signal.signal(signal.SIGALRM, lambda *_: None)
    signal.setitimer(signal.ITIMER_REAL, 0.2, 0.2)
    try:
        return input(question)
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, before)
