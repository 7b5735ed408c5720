import pytest

from botfray import games
from botfray.referee.table import Table
from botfray.replays.reader import Replay
from botfray.replays.writer import ReplayWriter
from botfray.v1 import match_pb2
from botfray.viewer.closing import closing_words


@pytest.mark.parametrize(
    ("names", "told"),
    [
        (["a", "b", "c", "d"], "b and d win."),
        (["a", "b", "a", "b"], "b (1) and b (3) win."),
    ],
)
def test_the_closing_words_name_the_bots(names, told):
    table = Table(games.get("tech").setup("teams"), 1)
    writer = ReplayWriter(table.setup, names, match_pb2.Limits())
    writer.add(table.step)
    writer.add(table.advance({}, leavers=[0]))
    assert closing_words(Replay(writer.finish(table.state.outcome, [], 1)), names) == told
