import pytest

from botfray import games
from botfray.referee.driver import MatchDriver
from botfray.replays.reader import Replay
from botfray.replays.viewing import closing_words
from botfray.replays.writer import ReplayWriter
from botfray.v1 import match_pb2


@pytest.mark.parametrize(
    ("names", "told"),
    [
        (["a", "b", "c", "d"], "b and d win."),
        (["a", "b", "a", "b"], "b (1) and b (3) win."),
    ],
)
def test_the_closing_words_name_the_bots(names, told):
    driver = MatchDriver(games.get("tech").setup("teams"), 1)
    writer = ReplayWriter(driver.setup, names, match_pb2.Limits())
    writer.add(driver.step)
    writer.add(driver.advance({}, leavers=[0]))
    assert closing_words(Replay(writer.finish(driver.state.outcome, [], 1)), names) == told
