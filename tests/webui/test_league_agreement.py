"""Random leagues under random actions. After each, all that the site says of them must agree.

Set BOTFRAY_TEST_LEAGUES to try more seeds than the usual few.
"""

import csv
import os
import re
from collections import Counter, defaultdict
from contextlib import suppress
from functools import partial
from html import unescape
from random import Random

import pytest
from django.utils.html import strip_tags

from botfray.errors import BotfrayError
from botfray_arena.attempts.claims import claim_match, hand_back
from botfray_arena.formats.brackets import fill
from botfray_arena.formats.config import BRACKETS
from botfray_arena.leagues import actions, corrections
from botfray_arena.leagues.actions import start_season
from botfray_arena.leagues.editing import amend_league
from botfray_arena.leagues.entrants import enter_bot, entry_note
from botfray_arena.leagues.standings import Standings
from botfray_arena.models import Match
from tests.rigs.arena import record
from tests.rigs.leagues import field_of, latest, make_league, tick_leagues

STEPS = 20
TWO_SIDES = ["round_robin", "swiss", "single_elimination", "double_elimination"]


def random_stages(rng, has_heats):
    def stage():
        chosen = {"format": rng.choice(TWO_SIDES), "best_of": rng.choice([1, 1, 2])}
        if has_heats:
            chosen |= {"format": "heats", "rounds": rng.choice([None, 2])}
        third_place = chosen["format"] == "single_elimination" and rng.random() < 0.5
        return chosen | {"third_place": third_place, "extra_matches": rng.choice([0, 1])}

    first = stage() | {"groups": rng.choice([1, 2]), "advance": rng.choice([2, 3])}
    return [first, stage()] if rng.random() < 0.6 else [stage()]


class Organiser:
    """Acts at random, through arena's verbs, and plays the part of the workers too."""

    def __init__(self, user, seed, clock):
        self.user, self.rng, self.clock = user, Random(seed), clock
        self.has_heats = seed % 4 == 3
        game = {"game": "tactical-tech", "variant": "four"} if self.has_heats else {}
        self.bots, self.running = field_of(user, 9, **game), []
        divisions = 2 if seed % 3 == 1 else 1
        self.league = make_league(
            user,
            self.bots[: self.rng.randint(4, 8) if divisions == 1 else 8],
            stages=random_stages(self.rng, self.has_heats),
            divisions=divisions,
            promote=self.rng.choice([1, 2]),
            schedule={"cron": "0 19 * * *"},
            entry_closes_minutes=60,
            **game,
        )
        start_season(user, self.league)

    def act(self):
        weights = {
            self.play: 9,
            self.claim: 1,
            self.pause_or_resume: 2,
            self.withdraw: 1,
            self.disqualify: 2,
            self.reinstate: 2,
            self.void: 3,
            self.edit: 1,
            self.enter: 1,
            self.next_season: 2,
            self.cancel_season: 0.2,
        }
        self.league.refresh_from_db()
        self.league.__dict__.pop("config", None)
        with suppress(BotfrayError):
            self.rng.choices(list(weights), list(weights.values()))[0]()
        tick_leagues()

    def claim(self):
        if match := claim_match("test", rng=self.rng):
            assert not self.league.is_paused
            self.running.append(match)

    def play(self):
        for _ in range(self.rng.randint(1, 10)):
            self.claim()
        while self.running and self.rng.random() < 0.95:
            match = self.running.pop(0)
            if self.rng.random() < 0.05:
                hand_back(match)
            else:
                ranks = [self.rng.randint(1, 4) for _ in match.sides]
                record(match, ranks=[1 + sum(other < rank for other in ranks) for rank in ranks])

    def pause_or_resume(self):
        act = actions.resume_league if self.league.is_paused else actions.pause_league
        act(self.user, self.league)

    def withdraw(self):
        actions.withdraw_entrant(self.user, self.league, self.rng.choice(self.bots))

    def disqualify(self):
        actions.disqualify_entrant(self.user, self.league, self.rng.choice(self.bots))

    def reinstate(self):
        disqualified = [
            str(each.bot) for each in self.league.entrants.filter(status="disqualified")
        ]
        self._correct(corrections.reinstate_entrant, self.rng.choice(disqualified or self.bots))

    def void(self):
        fixtures = list(latest(self.league).fixtures.all())
        if fixtures:
            fixture = self.rng.choice(fixtures)
            done = self._correct(corrections.void_match, fixture.match_id)
            fixture.tie.refresh_from_db()
            assert ("is played again" in done.notes[0]) != fixture.tie.is_decided

    def _correct(self, verb, argument):
        counted = Match.objects.filter(is_void=False).exclude(status="cancelled")
        before = set(counted.values_list("pk", flat=True))
        correct = partial(verb, self.user, self.league, argument)
        shown = corrections.preview(correct)
        assert set(counted.values_list("pk", flat=True)) == before
        assert correct() == shown
        assert before - set(counted.values_list("pk", flat=True)) - {argument} == set(shown.undone)
        return shown

    def edit(self):
        changes = [
            {"stages": random_stages(self.rng, self.has_heats)},
            {"promote": self.rng.randint(0, 2), "entrants": self.bots[:5]},
            {"schedule": {"cron": f"{self.rng.randrange(60)} 19 * * *"}},
        ]
        amend_league(self.user, self.league, self.rng.choice(changes))

    def enter(self):
        entrant = enter_bot(self.user, self.league, self.rng.choice(self.bots))
        season = self.league.live_season()
        plays = bool(season and season.participants.filter(bot=entrant.bot, status="playing"))
        assert ("and plays in season" in entry_note(entrant)) == plays

    def next_season(self):
        season = latest(self.league)
        if season.status == "starting":
            self.clock.now = max(self.clock.now, season.starts_at)
        elif not season.is_live:
            self.clock.now = max(self.clock.now, self.league.next_closing)

    def cancel_season(self):
        actions.cancel_season(self.user, self.league)


def text_of(html):
    return " ".join(unescape(strip_tags(html)).split())


def tie_boxes_in(html):
    """Maps each tie on a page to the bot, tone and score of each line of its box."""
    line = r'class="line (\w*)">.*?class="name" title="(.*?)">.*?class="score">(.*?)</span>'
    boxes = re.findall(r'<a class="tie [^"]*" href="/leagues/ties/(\d+)/"(.*?)</a>', html, re.S)
    return {
        int(tie): {bot: (tone, score) for tone, bot, score in re.findall(line, box)}
        for tie, box in boxes
    }


def number(text):
    return float(text.replace("\u00bd", ".5"))


class Reader:
    """Reads the latest season in every way that a visitor can, and compares them."""

    def __init__(self, client, league, rng):
        self.client, self.league, self.rng = client, league, rng
        self.rules = {}  # of each season, as first seen after its draw

    def api(self, route, **query):
        return self.client.get(f"/api/v1/leagues/{self.league.pk}{route}", query)

    def items(self, route, **query):
        page = self.api(route, limit=200, **query).json()
        assert page["next"] is None
        return page["items"]

    def csv_rows(self, route, **query):
        return list(csv.DictReader(self.api(route, **query).text.splitlines()))

    def check(self):
        self.summary = self.api("").json()
        self.season, self.ties = self.summary["season"], self.items("/ties")
        self.overall, self.log = self.items("/standings"), self.items("/audit")[::-1]
        count = len(self.season["rules"]["stages"])
        self.stages = [self.csv_rows("/standings.csv", stage=n) for n in range(1, count + 1)]
        self.page = self.client.get(self.league.get_absolute_url()).text
        self.ties_agree_with_their_matches()
        self.boxes_agree_with_the_ties()
        self.tables_agree_with_the_ties()
        self.page_agrees_with_the_tables()
        self.log_agrees_with_the_rest()
        self.promotions_are_honoured()

    def ties_agree_with_their_matches(self):
        played = Match.objects.filter(fixture__season=latest(self.league), is_void=False)
        played = played.exclude(status="cancelled").with_players().in_bulk()
        assert played.keys() <= {match for tie in self.ties for match in tie["matches"]}
        for tie in self.ties:
            own = [played[match] for match in tie["matches"] if match in played]
            is_waiting = any(not match.is_finished for match in own)
            # Even in a pause, no tie lags behind its matches.
            assert self.season["status"] == "cancelled" or is_waiting == (tie["ranks"] is None)
            if tie["ranks"] and tie["decided_by"] != "disqualification":
                scores = Counter()
                for match in own:
                    ranks = {str(s.bot): s.rank for s in match.sides if not s.version.bot.is_house}
                    for bot, rank in ranks.items():
                        scores[bot] += share(rank, list(ranks.values()))
                assert tie["scores"] == [round(scores[bot], 6) for bot in tie["entrants"]]
        for table in Standings(latest(self.league)).groups:
            if table.stage.format in BRACKETS:
                nodes = [n for n in fill(table.stage, table.group.field, table.ties) if n.tie]
                assert {n.key: n.entrants for n in nodes} == {t.key: t.entrants for t in table.ties}

    def boxes_agree_with_the_ties(self):
        rounds = tie_boxes_in(self.client.get(f"{self.season['url']}rounds/").text)
        assert rounds.keys() == {tie["id"] for tie in self.ties}
        assert tie_boxes_in(self.page).items() <= rounds.items()
        for shown in self.rng.sample(sorted(rounds), min(2, len(rounds))):
            page = self.client.get(f"/leagues/ties/{shown}/").text
            assert tie_boxes_in(page) == {shown: rounds[shown]}
        disqualified = {row["bot"] for row in self.overall if row["status"] == "disqualified"}
        for tie in self.ties:
            box = rounds[tie["id"]]
            assert list(box) == tie["entrants"]
            assert set(tie["disqualified"]) == disqualified & box.keys()
            for seat, (bot, (tone, score)) in enumerate(box.items()):
                assert (bot in disqualified) == (tone == "struck") == (score == "disqualified")
                if tone == "won":
                    assert tie["ranks"][seat] <= max(1, len(box) - 1)
                if tone == "lost":
                    assert tie["ranks"][seat] > 1 or bot in tie["absent"]
                if tie["ranks"] and re.fullmatch(r"[\d.\u00bd]+", score):
                    assert number(score) == pytest.approx(tie["scores"][seat], abs=0.01)

    def tables_agree_with_the_ties(self):
        by_ties, by_results = defaultdict(float), defaultdict(float)
        for tie in self.ties:
            for bot, rank in zip(tie["entrants"], tie["ranks"] or (), strict=False):
                by_ties[tie["stage"], bot] += (
                    0 if bot in tie["absent"] else share(rank, tie["ranks"])
                )
        for row in self.csv_rows("/results.csv"):
            by_results[int(row["stage"]), row["bot"]] += float(row["points"])
        assert by_results == pytest.approx(by_ties, abs=1e-4)
        for stage, rows in enumerate(self.stages, 1):
            for row in rows:
                assert float(row["points"]) == pytest.approx(by_ties[stage, row["bot"]], abs=1e-4)
            following = {row["bot"] for later in self.stages[stage : stage + 1] for row in later}
            assert {row["bot"] for row in rows if row["move"] == "advanced"} == following
        furthest = {row["bot"]: float(row["points"]) for rows in self.stages for row in rows}
        assert {row["bot"]: row["points"] for row in self.overall} == furthest
        assert all(row["rank"] is None for row in self.overall if row["status"] != "playing")

    def page_agrees_with_the_tables(self):
        def words(row):
            marks = [mark for mark in (row["status"], row["move"]) if mark not in ("playing", "")]
            return [str(row["rank"] or ""), " ".join([f"{row['bot']}@1", *marks])]

        in_tables = [
            (*words(row), round(float(row["points"]), 2))
            for stage, rows in zip(self.season["rules"]["stages"], self.stages, strict=True)
            if stage["format"] in ("round_robin", "swiss") or stage["rounds"]
            for row in rows
        ]
        cell = r"<td[^>]*>(.*?)</td>"
        tables = "".join(re.findall(r'<table class="standings">(.*?)</table>', self.page, re.S))
        rows = [re.findall(cell, row) for row in re.findall(r"<tr.*?</tr>", tables, re.S)]
        shown = [(*map(text_of, row[:2]), number(text_of(row[2]))) for row in rows if row]
        assert sorted(shown) == sorted(in_tables)
        if placings := re.search(r"<h2>Standings</h2>(.*?)</table>", self.page, re.S):
            rows = [re.findall(cell, row) for row in re.findall(r"<tr.*?</tr>", placings[1], re.S)]
            shown = [[row[-3], text_of(row[-2]).removesuffix(" still in")] for row in rows if row]
            assert shown == [words(row) for row in self.overall]
        if self.overall:
            rules = self.rules.setdefault(self.season["number"], self.season["rules"])
            assert self.season["rules"] == rules
            heading = text_of(re.search(r'<p class="muted">(.*?)</p>', self.page)[1]).lower()
            assert all(stage["format"].replace("_", " ") in heading for stage in rules["stages"])

    def log_agrees_with_the_rest(self):
        statuses, champion, is_over = {}, None, False
        verbs = {"enter": "entered", "withdraw": "withdrawn", "disqualify": "disqualified"}
        season = f"season {self.season['number']}"
        for entry in self.log:
            action, text = entry["action"], entry["text"]
            bot = re.search(r"\w+/\w+|$", text)[0]
            if action in verbs:
                statuses[bot] = verbs[action]
            elif action == "reinstate":
                statuses[bot] = re.search(r"(?:is now|counts as) (\w+)", text)[1]
            if action in ("finish", "title") and text.endswith(f"{season}."):
                assert is_over == (action == "title")
                champion, is_over = bot or None, True
            elif f"{season} has no champion" in text.lower():
                champion, is_over = None, False
        assert {each["bot"]: each["status"] for each in self.summary["entrants"]} == statuses
        assert (self.season["champion"], self.season["status"] == "finished") == (champion, is_over)
        banner = re.search(r'class="banner champion">.*?<strong>(.*?)</strong>', self.page)
        assert (banner and banner[1]) == champion
        if is_over:
            assert champion == (self.overall[0]["bot"] if self.overall[0]["rank"] == 1 else None)
        moved = {row["bot"] for row in self.overall if row["move"]}
        said = [e["text"] for e in self.log if e["text"].startswith(f"After {season},")]
        assert moved == set(re.findall(r"\w+/\w+", said[-1]) if said and is_over else ())

    def promotions_are_honoured(self):
        earlier = [each for each in self.items("/seasons")[1:] if each["status"] == "finished"]
        division = {row["bot"]: row["division"] for row in self.overall}
        for row in self.items("/standings", season=earlier[0]["number"]) if earlier else ():
            if row["bot"] in division and row["move"] in ("promoted", "relegated"):
                step = division[row["bot"]] - row["division"]
                assert step < 0 if row["move"] == "promoted" else step > 0


def share(rank, ranks):
    """Returns the share of rivals that this rank beats, with half for a draw. A bye is 1."""
    if len(ranks) == 1:
        return 1
    return (sum((rank < other) + (rank == other) / 2 for other in ranks) - 0.5) / (len(ranks) - 1)


@pytest.mark.parametrize("seed", range(int(os.environ.get("BOTFRAY_TEST_LEAGUES", "6"))))
def test_pages_exports_and_log_agree_after_every_action(visitor, alice, clock, no_duty_fails, seed):
    organiser = Organiser(alice, seed, clock)
    league = organiser.league
    reader = Reader(visitor(), league, Random(seed))
    for _ in range(STEPS):
        organiser.act()
        reader.check()
    actions.resume_league(alice, league)
    for _ in range(200):
        if not latest(league).is_live:
            break
        organiser.next_season()
        organiser.play()
        tick_leagues()
    assert not latest(league).is_live
    reader.check()
