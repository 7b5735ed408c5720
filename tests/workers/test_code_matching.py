"""What counts as the same code, tried on model-written bots in every starter's language."""

import io
import pickle
from pathlib import Path

import pytest

from botfray import games
from botfray.starters import LANGUAGES, starter_files
from botfray_workers.code_matching import pairs
from botfray_workers.code_matching.__main__ import compare
from botfray_workers.code_matching.tokens import language_of, tokens_of
from botfray_workers.similarity import given_code
from tests.rigs import class_bots as bots
from tests.rigs.class_bots import GAME, SAMPLES, encoded, on_starter, sample

PYTHON_BOTS = [name for name, (language, _) in SAMPLES.items() if language == "python"]


def compared(*teams, game=GAME):
    source = io.BytesIO()
    pickle.dump(given_code(game), source)
    for number, files in enumerate(teams):
        files = files if isinstance(next(iter(files.values())), bytes) else encoded(files)
        pickle.dump((number, [each for each in files.items() if language_of(each[0])]), source)
    pickle.dump(None, source)
    source.seek(0)
    return compare(source, 600)


def listed(found):
    return [pair["versions"] for pair in found["pairs"]]


def noted(found, kind):
    return [note.get("version") for note in found["notes"] if note["kind"] == kind]


@pytest.mark.parametrize(
    "disguise",
    [lambda language, code: on_starter(language, bots.disguised(language, code)), bots.split_up],
    ids=["in one file", "split up"],
)
def test_disguised_copies_are_the_only_pairs_in_every_language(disguise):
    assert {language for language, _ in SAMPLES.values()} == set(LANGUAGES)
    found = compared(*map(sample, SAMPLES), *(disguise(*each) for each in SAMPLES.values()))
    assert sorted(listed(found)) == [[each, each + len(SAMPLES)] for each in range(len(SAMPLES))]
    assert min(min(pair["shares"]) for pair in found["pairs"]) > 0.6


def lightly_edited(files):
    """Changes every file, and adds a line to about one in ten."""
    return {
        path: bots.padded(language_of(path), bots.retuned(text).replace("best", "top"), 10) + "\n"
        for path, text in files.items()
        if language_of(path)
    }


@pytest.mark.parametrize("language", LANGUAGES)
def test_starters_are_no_pair_even_with_the_same_light_edits(language):
    starter = on_starter(language)
    assert noted(compared(starter, starter), "starter") == [0, 1]
    assert listed(compared(starter, lightly_edited(starter), lightly_edited(starter))) == []


@pytest.mark.parametrize("name", ["tech", "tactical-tech", "tag-raid"])
def test_each_games_own_starter_is_taken_out(name):
    edited = lightly_edited(starter_files(games.get(name), "python", "bot"))
    assert listed(compared(edited, edited, game=games.get(name))) == []


def test_a_house_bot_that_everyone_can_read_is_taken_out():
    greedy = {"bot.py": "# Ours now.\n" + Path(GAME.folder, "greedy.py").read_text()}
    assert listed(compared(greedy, greedy)) == []
    assert listed(compared(greedy, greedy, game=games.get("tech"))) == [[0, 1]]


def test_a_handout_that_most_teams_have_does_not_drown_a_copy():
    handout = {"handout.py": "\n".join(SAMPLES[name][1] for name in PYTHON_BOTS[6:])}
    teams = [sample(name) | handout for name in PYTHON_BOTS[:6]]
    found = compared(*teams, bots.split_up(*SAMPLES[PYTHON_BOTS[0]]) | handout)
    assert listed(found) == [[0, 6]]
    assert noted(found, "common") == list(range(7))
    assert "handout.py" not in str(found["pairs"])


def test_three_teams_with_one_bot_are_three_pairs():
    assert listed(compared(*[sample("tree")] * 3, sample("paths"))) == [[0, 1], [0, 2], [1, 2]]


def test_a_copy_inside_a_larger_bot_ranks_above_one_shared_function():
    tree, paths, rules = (SAMPLES[name][1] for name in ("tree", "paths", "rules"))
    larger = on_starter("python", "\n".join([SAMPLES["linear"][1], tree, SAMPLES["beliefs"][1]]))
    borrower = on_starter("python", paths + "\n" + bots.blocks_of(rules)[-1])
    found = compared(sample("rules"), borrower, sample("tree"), larger)
    assert listed(found) == [[2, 3], [0, 1]]
    whole, part = found["pairs"][0]["shares"]
    assert whole > 0.9
    assert part < 0.5


def test_tables_of_different_numbers_do_not_match():
    tables = [{"bot.py": f"TABLE = {[[seed * n] * 9 for n in range(50)]}"} for seed in (1, 2)]
    assert listed(compared(*tables)) == []


@pytest.mark.parametrize(
    ("encoding", "newline"),
    [("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("cp1252", "\r\n"), ("utf-16-be", "\n")],
)
def test_how_a_file_was_saved_changes_nothing(encoding, newline):
    copy = on_starter("python", "# Zoë's café\n" + SAMPLES["tree"][1].replace("wins", "gagné"))
    plain = compared(sample("tree"), copy)
    assert listed(plain) == [[0, 1]]
    assert compared(sample("tree"), encoded(copy, encoding, newline)) == plain


def test_passages_name_the_lines_that_match():
    code = SAMPLES["minimax"][1]
    lines = code.count("\n")
    moved = '\n\n"""Two\nlines."""\n# Form\x0cfeed\u2028\n' + bots.renamed(code)
    (pair,) = compared({"a.py": code}, {"empty.py": "", "src/b.py": moved})["pairs"]
    assert pair["passages"] == [[("a.py", 1, lines), ("src/b.py", 6, lines + 5)]]


def test_imports_comments_and_layout_are_not_tokens():
    plain, _ = tokens_of("a.js", "let a = f(1, 'x')")
    dressed = 'import { g } from "g";\n/* So. */ const b = g(\n  2.5,\n  "y\\n",\n);'
    assert tokens_of("b.mjs", dressed)[0] == plain


def test_long_lists_are_cut_and_say_so(monkeypatch):
    monkeypatch.setattr(pairs, "MOST_PAIRS", 2)
    monkeypatch.setattr(pairs, "MOST_PASSAGES", 1)
    found = compared(sample("tree"), *[bots.split_up(*SAMPLES["tree"])] * 2)
    assert len(found["pairs"]) == 2
    assert {"kind": "cut", "limit": 2} in found["notes"]
    assert (len(found["pairs"][0]["passages"]), found["pairs"][0]["passage_count"]) == (1, 3)
