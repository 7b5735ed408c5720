"""A bot with a library, on a whole site."""

from tests.rigs.bots import bot_source, write_bot
from tests.rigs.commands import output_of
from tests.rigs.stack import ONE_SLOT
from tests.rigs.waiting import wait_for


def test_submitted_bot_has_the_same_library_after_a_move_to_another_site(
    make_stack, index, tmp_path
):
    index.add("alpha", "1.0")
    bot = write_bot(tmp_path / "mybot", bot_source("return RESIGN", "import alpha"))
    (bot / "requirements.txt").write_text("alpha\r\n", "utf-16")
    first, second = (
        make_stack(*ONE_SLOT, environment={"BOTFRAY_PACKAGE_INDEX": index.url}, is_empty=is_empty)
        for is_empty in (False, True)
    )
    with first:
        token = first.token("alice")
        said = output_of(first.botfray(token, "submit", bot, "--game", "tactigonium", "--wait"))
        assert "Libraries, locked by hash: alpha==1.0." in said
        assert "On the ladder" in said
    output_of(first.server_command("backup", tmp_path / "site.tar.gz"))
    index.add("alpha", "2.0")
    output_of(second.server_command("restore", tmp_path / "site.tar.gz"))
    with second:
        wait_for(lambda: list(second.data.glob("libraries/*/alpha.py")), "the library")
    assert [path.name for path in second.data.glob("libraries/*/*-info")] == ["alpha-1.0.dist-info"]
