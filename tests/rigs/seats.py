"""A person's seat, reached as its page reaches it."""

import time
from base64 import b64decode

from botfray.rules.viewers import bit
from tests.rigs.waiting import wait_for


class Chair:
    """`client` is an httpx client, and `address` is the seat's page."""

    def __init__(self, client, address):
        self.client, self.address = client, address
        self.steps, self.answered, self.state = [], None, {}

    def look(self):
        answer = self.client.get(f"{self.address}state", params={"after": len(self.steps)})
        self.state = answer.raise_for_status().json()
        self.steps += self.state["steps"]
        return self.state

    def turn(self):
        """Waits for the next turn and returns it, or None if the match is over."""
        deadline = time.monotonic() + 120
        while not (state := self.look())["ending"]:
            if state["turn"] and state["turn"]["id"] != self.answered:
                return state["turn"]
            assert time.monotonic() < deadline, state
            time.sleep(0.02)
        return None

    def send(self, kind, turn=None, **more):
        """Sends a reply, and returns its refusal if there is one."""
        body = {"kind": kind, "turn": turn and turn["id"], **more}
        headers = {"X-CSRFToken": self.client.cookies.get("csrftoken", "")}
        answer = self.client.post(f"{self.address}reply", json=body, headers=headers)
        refusal = answer.raise_for_status().json().get("refusal")
        if turn and kind != "hint" and not refusal:
            self.answered = turn["id"]
        return refusal

    def play(self, rng, decisions=10**6):
        while decisions and (turn := self.turn()):
            assert not self.send("play", turn, actions=[rng.choice(turn["actions"])["action"]])
            decisions -= 1

    def ending(self):
        return wait_for(lambda: self.look()["ending"], "the ending")

    def assert_saw_just_its_view(self, replay, seat):
        """Compares every byte of every step with what the replay says that the seat knew."""
        expected, shown = [], None
        for step in replay.steps():
            events = [event for audience, event in step.events if audience & bit(seat)]
            if events or step.frame(seat) != shown:
                expected.append((events, [shown := step.frame(seat)]))
        seen = []
        for step in self.steps:
            items = [step.pop("events"), step.pop("frames")]
            assert not any(step.values()), step
            assert {audience for each in items for audience, _ in each} == {bit(seat)}
            seen.append(tuple([b64decode(data) for _, data in each] for each in items))
        assert seen == expected
