"""Bytes become the text that their author saved, and bots never load the library that does it."""

import codecs

import pytest

from botfray import games
from botfray.documents import MAX_DOCUMENT_BYTES, decode_text
from tests.rigs.bots import bot_source, local_player, play

WESTERN = ["mybot", "é", "Größe", "ÀÉÎÕÜ", "±§¶©", "€5 \u2013 £3", "\u201cq\u201d", "a\u00a0b"]
OTHERS = ["小さい", "бот", "한글", "🤖🎲", "┌──┬──┐", "Łódź"]
FILES = ['name = "{}"', 'name = "{}"\n', "{}/\n*.log\n", "#!/bin/sh\n# {}\nexec ./bot\n"]
FORMS = {
    "UTF-8": (b"", "utf-8"),
    "UTF-8 with a mark": (codecs.BOM_UTF8, "utf-8"),
    "UTF-16-LE with a mark": (codecs.BOM_UTF16_LE, "utf-16-le"),
    "UTF-16-BE with a mark": (codecs.BOM_UTF16_BE, "utf-16-be"),
    "UTF-16-LE": (b"", "utf-16-le"),
    "UTF-16-BE": (b"", "utf-16-be"),
    "Windows-1252": (b"", "cp1252"),
}


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_short_file_reads_the_same_however_it_was_saved(form, newline):
    mark, encoding = FORMS[form]
    words = WESTERN if encoding == "cp1252" else WESTERN + OTHERS
    texts = [file.format(word) for file in FILES for word in words]
    # With no mark, nothing says what UTF-16 is if it starts outside Latin-1.
    texts = [text for text in texts if mark or "16" not in encoding or ord(text[0]) < 256]
    saved = [mark + text.replace("\n", newline).encode(encoding) for text in texts]
    assert list(map(decode_text, saved)) == texts


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_only_accent_may_be_at_the_end_of_the_largest_file(encoding):
    text = "a = 1\n" * (MAX_DOCUMENT_BYTES // 6 - 1) + "# é\n"
    assert decode_text(text.encode(encoding)) == text


@pytest.mark.parametrize(
    ("data", "text"),
    [
        (b"", ""),
        (b'name = "caf\xe9"\r\n\x1a', 'name = "café"\n\x1a'),
        (b"// caf\xe9 \x81\n", "// café \ufffd\n"),
        ("# coding: cp1252\n# café\n".encode(), "# coding: cp1252\n# café\n"),
        (b"# coding: utf-8\n# caf\xe9\n", "# coding: utf-8\n# café\n"),
    ],
    ids=["empty", "DOS end mark", "undefined byte", "misdeclared UTF-8", "misdeclared cp1252"],
)
def test_odd_file_is_still_read(data, text):
    assert decode_text(data) == text


@pytest.mark.parametrize("game", games.IDS)
def test_bot_that_simulates_its_game_never_imports_the_detector(game, tmp_path):
    act = "turn.sample_state(); print('chardet' in sys.modules); return RESIGN"
    bot = local_player(tmp_path, bot_source(act=act))
    result = play(*[bot] * games.get(game).setup().seats, game=game)
    assert {word for journal in result.journals for word in journal.text.split()} == {"False"}
