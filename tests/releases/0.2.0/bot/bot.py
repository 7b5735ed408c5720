"""Uses all of the SDK as it was released. Never edit this file to make a test pass."""

from botfray import RESIGN, Bot, Turn, games, run

PLACES = {"tactigonium": "c3", "tech": "b2", "tactical-tech": "(1, 1)", "tag-raid": "(0, 0)"}


class Veteran(Bot):
    def start(self, match):
        self.decisions = 0
        self.playouts = match.params.get("playouts", 1)
        assert match.memory_mb > 0
        print(match.game, match.variant, match.seat, match.sides, match.options, match.increment)

    def act(self, turn: Turn) -> int:
        self.decisions += 1
        action = turn.rng.choice(turn.legal_actions)
        if self.decisions <= 3:
            assert turn.time_left > 0
            assert turn.observation.ListFields()
            turn.note([event.text for event in turn.events][-1:])
            turn.note(f"{turn.describe(action)}: {turn.detail(action)}")
            state = turn.sample_state()
            assert turn.seat in state.to_act()
            assert state.legal_actions(turn.seat) == turn.legal_actions
            after = state.clone()
            after.apply(turn.seat, action)
            after.observe(turn.seat), after.events(games.SPECTATOR), str(after)
            assert after.text(turn.seat)
            assert str(action) in turn.text()
            turn.mark(PLACES[turn.match.game], 0.5, "green")
        if self.decisions == 1:
            assert turn.playouts(self.playouts, action).count == self.playouts
            turn.sample_state().play_out(turn.rng)
        return action if self.decisions < 40 else RESIGN

    def end(self, outcome):
        print(outcome.ranks, outcome.scores, outcome.reason)


if __name__ == "__main__":
    run(Veteran())
