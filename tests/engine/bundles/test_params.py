import pytest

from botfray.builds.program import Program
from botfray.bundles.bundle import open_bundle
from botfray.bundles.params import as_query, parse_query
from botfray.errors import BotfrayError, UsageError
from tests.rigs.bots import bot_source, write_bot

DECLARED = """
depth = { default = 3, min = 1, max = 8 }
c = { default = 1, min = 0, max = 2.0 }
bias = 0
Style = "bold"
verbose = false
"""


def program_with(params, folder, encoding="utf-8"):
    source = write_bot(folder / "bot", bot_source())
    (source / "bot.toml").write_text(f'game = "tech"\n[params]\n{params}', encoding=encoding)
    return Program.from_bundle(open_bundle(source, folder / "unpacked"))


@pytest.fixture
def declared(tmp_path):
    return program_with(DECLARED, tmp_path).recipe.params


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_upload_keeps_its_defaults_with_their_types(tmp_path, encoding):
    params = program_with(DECLARED, tmp_path, encoding).params
    assert repr(params) == "{'depth': 3, 'c': 1, 'bias': 0, 'Style': 'bold', 'verbose': False}"


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("a = [1, 8]", "params.a: write a range as"),
        ("a = { min = 1, max = 8 }", "params.a.default: this key is required"),
        ("a = { default = 3, min = 1 }", "a number for each"),
        ("a = { default = true, min = 0, max = 1 }", "a number for each"),
        ("a = { default = 9, min = 1, max = 8 }", "between min and max"),
        ("a = { default = 1, min = 1, max = 1 }", "min must be below max"),
        ("a = { default = 1, low = 1 }", "params.a.low: unknown key"),
        ("a = nan", "must be within"),
        ("a = 9007199254740993", "must be within"),
        ("a = 2026-01-01", "must be a number, a text"),
        (f"a = '{'x' * 201}'", "up to 200 characters"),
        ("'a&b' = 1", "cannot be a name"),
        ("\n".join(f"p{n} = 1" for n in range(201)), "limit of 200"),
    ],
    ids=lambda text: text[:30],
)
def test_mistake_in_a_declaration_is_named(tmp_path, line, words):
    with pytest.raises(BotfrayError, match=words):
        program_with(line, tmp_path)


def test_query_takes_each_value_as_its_declared_kind_and_can_be_written_again(declared):
    values = parse_query("depth=8&c=1e-2&bias=+0.5&Style=3%26 4&verbose=True", declared)
    assert values == {"depth": 8, "c": 0.01, "bias": 0.5, "Style": "3& 4", "verbose": True}
    assert parse_query(as_query(values), declared) == values


@pytest.mark.parametrize(
    ("query", "words"),
    [
        ("dept=3", "Choose from: depth, c"),
        ("depth=9", "from 1 to 8"),
        ("depth=2.5", "whole number"),
        ("depth=", "must be a number"),
        ("depth=true", "must be a number"),
        ("c=inf", "within"),
        ("verbose=2", "true or false"),
        ("depth", "NAME=VALUE"),
        ("depth=1&depth=2", "twice"),
    ],
)
def test_mistake_in_a_query_is_named(declared, query, words):
    with pytest.raises(UsageError, match=words):
        parse_query(query, declared)
