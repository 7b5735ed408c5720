"""The table of every route, with who may use it."""

from django.core.files.uploadedfile import SimpleUploadedFile

# The user of each role. On the open site, alice has a bot in olga's league. In olga's private
# contest, alice and tom are a team, fay was in it, and mia is in another. Rita runs a second one.
USER_OF_ROLE = {
    "stranger": None,
    "outsider": "bob",
    "member": "mia",
    "owner": "alice",
    "teammate": "tom",
    "former teammate": "fay",
    "organiser": "olga",
    "another organiser": "rita",
    "staff": "root",
}
ROLES = tuple(USER_OF_ROLE)
ALL = set(ROLES)
USERS = ALL - {"stranger"}
OWNER = {"owner", "staff"}
ORGANISER = {"organiser", "staff"}
STAFF = {"staff"}
TEAM = {"owner", "teammate"}
MEMBERS = TEAM | {"member", "former teammate"}
INSIDE = MEMBERS | ORGANISER

LEAGUE = {"name": "Cup", "game": "tactigonium", "format": "round_robin"}
LEAGUE["entrants"] = ["house/greedy", "house/random"]
LEAGUE_FORM = {"name": "Cup", "variant": "tactigonium:classic", "s0-format": "round_robin"}
LEAGUE_FORM["entrants"] = "house/greedy\nhouse/random"
MINE = {"bot": "{name}"}
STRUCK = {"bot": "house/search"}

CONTEST = {"slug": "second", "name": "Second", "game": "tech", "variant": "duel"}
CONTEST_FORM = {"slug": "second", "name": "Second", "variant": "tactigonium:classic"}
CONTEST_FORM |= {"visibility": "private", "joining": "link", "team_size": 3, "timezone": "UTC"}
# No worker runs in these tests, so nothing is called.
WEBHOOK = {"url": "https://hooks.test/a", "form": "standard"}
UNTIL = {"team": "crimson", "until": "2199-01-01T12:00"}

# (method, path, who may, body)
PAGES = [
    ("GET", "/", ALL),
    ("GET", "/ladders/", ALL),
    ("GET", "/ladders/tactigonium/classic/", ALL),
    ("GET", "/games/tactigonium/", ALL),
    ("GET", "/games/tactigonium/board.js", ALL),
    ("GET", "/games/tactigonium/sample", ALL),
    ("GET", "/featured", ALL),
    ("GET", "/docs/", ALL),
    ("GET", "/docs/bots.md", ALL),
    ("GET", "/docs/proto.zip", ALL),
    ("GET", "/docs/games/tech/pack.toml", ALL),
    ("GET", "/queue/", ALL),
    ("GET", "/runtimes/", ALL),
    ("GET", "/matches/", ALL),
    ("GET", "/matches/{match}/", ALL),
    ("GET", "/matches/{match}/chunks/0", ALL),
    ("POST", "/matches/{failed}/retry", STAFF),
    ("GET", "/bots/", USERS),
    ("GET", "/bots/{name}/", ALL),
    ("GET", "/bots/house/greedy/tactigonium/", ALL),
    ("GET", "/play/", ALL),
    ("GET", "/play/?entry={entry}", ALL),
    ("POST", "/play/start", USERS, {"entry": "{entry}"}),
    ("GET", "/play/{seat}/", ALL),  # Others are sent on to watch.
    ("GET", "/play/{seat}/state", {"owner"}),
    ("GET", "/start/", ALL),
    ("POST", "/start/", USERS, {"game": "tech", "language": "python", "owner": "me"}),
    ("GET", "/client/{wheel}", ALL),
    ("GET", "/client/{key}/{wheel}", ALL),
    ("GET", "/drafts/{draft}/", {"owner"}),
    ("GET", "/drafts/{draft}/download", {"owner"}),
    ("POST", "/drafts/{draft}/submit", {"owner"}, {"revision": "{revision}"}),
    ("POST", "/versions/{version}/edit", {"owner"}),
    ("POST", "/drafts/{draft}/delete", {"owner"}),
    ("GET", "/matches/{practice}/", OWNER),
    ("GET", "/matches/{practice}/chunks/0", OWNER),
    ("POST", "/upload/", USERS, "a bot"),
    ("POST", "/entries/{entry}/", OWNER, {"action": "retire"}),
    ("GET", "/entries/{entry}/challenge", USERS),
    ("POST", "/entries/{entry}/challenge", {"owner"}, {"own": "{entry}"}),
    ("GET", "/challenges/{challenge}/", ALL),
    ("GET", "/entries/{entry}/compare", OWNER),
    ("GET", "/comparisons/{comparison}/", ALL),
    ("POST", "/comparisons/{comparison}/stop", OWNER),
    ("POST", "/tokens/", USERS, {"label": "new"}),
    ("POST", "/tokens/{token}/revoke", {"owner"}),
    ("POST", "/notices/{notice}/dismiss", {"owner"}),
    ("POST", "/notices/{notice}/dismiss-all", USERS),
    ("GET", "/accounts/password/reset/", ALL),
    ("GET", "/accounts/delete/", USERS),
    ("POST", "/accounts/email/", USERS, {"action_add": "", "email": "new@example.org"}),
    ("GET", "/staff/", STAFF),
    ("POST", "/staff/", STAFF, {"uses": 5, "days": 1}),
    ("POST", "/staff/", STAFF, {"name": "alice"}),
    ("GET", "/admin/", STAFF),
    ("GET", "/leagues/", ALL),
    ("GET", "/leagues/new/", USERS),
    ("POST", "/leagues/new/", USERS, LEAGUE_FORM),
    ("POST", "/leagues/new/", USERS, {"preview": "1", **LEAGUE_FORM}),
    ("GET", "/leagues/ties/{tie}/", ALL),
    ("GET", "/leagues/{league}/", ALL),
    ("GET", "/leagues/{league}/edit/", ORGANISER),
    ("POST", "/leagues/{league}/edit/", ORGANISER, LEAGUE_FORM),
    ("POST", "/leagues/{league}/act", ORGANISER, {"action": "pause"}),
    ("POST", "/leagues/{league}/act", ORGANISER, {"action": "disqualify", **MINE}),
    ("POST", "/leagues/{league}/act", ORGANISER | OWNER, {"action": "withdraw", **MINE}),
    ("POST", "/leagues/{league}/act", ORGANISER, {"action": "reinstate", "seen": "", **STRUCK}),
    ("GET", "/leagues/{league}/entrants/", ALL),
    ("GET", "/leagues/{league}/rules/", ALL),
    ("GET", "/leagues/{league}/log/", ALL),
    ("GET", "/leagues/{league}/seasons/", ALL),
    ("GET", "/leagues/{league}/seasons/1/", ALL),
    ("GET", "/leagues/{league}/seasons/1/rounds/", ALL),
    ("GET", "/leagues/{league}/seasons/1/rules/", ALL),
    ("GET", "/teams/", USERS),
    ("POST", "/teams/", USERS, {"name": "Night Owls"}),
    ("GET", "/teams/{team}/", INSIDE),
    ("POST", "/teams/{team}/act", TEAM, {"action": "invite", "user": "fay"}),
    ("POST", "/teams/{team}/act", TEAM, {"action": "leave"}),
    ("POST", "/teams/{team}/act", OWNER, {"action": "remove", "user": "tom"}),
    ("GET", "/contests/", ALL),
    ("GET", "/contests/new/", USERS),
    ("POST", "/contests/new/", USERS, CONTEST_FORM),
    ("GET", "/contests/{contest}/", INSIDE),
    ("GET", "/contests/{contest}/ladder/", INSIDE),
    ("GET", "/contests/{contest}/teams/", INSIDE),
    ("POST", "/contests/{contest}/take-part", MEMBERS, {"action": "join"}),
    ("GET", "/contests/{contest}/edit/", ORGANISER),
    ("POST", "/contests/{contest}/edit/", ORGANISER, CONTEST_FORM),
    ("GET", "/contests/{contest}/members/", ORGANISER),
    ("GET", "/contests/{contest}/roster/", ORGANISER),
    ("POST", "/contests/{contest}/roster/", ORGANISER, {"rows": "{rows}", "seen": "{plan}"}),
    ("GET", "/contests/{contest}/grades/", ORGANISER),
    ("POST", "/contests/{contest}/act", ORGANISER, {"action": "announce", "text": "Hello"}),
    ("POST", "/contests/{contest}/act", ORGANISER, {"action": "remove", "id": "{member}"}),
    ("POST", "/contests/{contest}/act", ORGANISER, {"action": "extend", **UNTIL}),
    ("GET", "/contests/{contest}/similarity/", ORGANISER),
    ("POST", "/contests/{contest}/similarity/compare", ORGANISER),
    ("GET", "/contests/{contest}/similarity/{original}/{copy}/", ORGANISER),
    ("GET", "/leagues/new/?contest={contest}", ORGANISER),
    ("GET", "/join/{code}/", ALL),
    ("GET", "/accounts/logo", set()),  # this site has none
    ("GET", "/notifications/", USERS),
    ("POST", "/notifications/", USERS, {"kinds": "round", "shown": "benched"}),
    ("GET", "/notifications/unsubscribe/{unsubscribe}/", ALL),
    ("GET", "/webhooks/{team}/", TEAM),
    ("POST", "/webhooks/{team}/", TEAM, {**WEBHOOK, "kinds": "round"}),
    ("GET", "/webhooks/{team}/{webhook}/", TEAM),
    ("POST", "/webhooks/{team}/{webhook}/test", TEAM),
    ("POST", "/webhooks/{team}/{webhook}/delete", TEAM),
]
CHALLENGE = {"game": "tactigonium", "opponent": "house/greedy", **MINE}
COMPARISON = {"game": "tactigonium", "new": "{name}", "old": "house/greedy"}
API = [
    ("GET", "me", USERS),
    ("GET", "me/bots", USERS),
    ("GET", "tokens", USERS),
    ("POST", "tokens", USERS, {"label": "new"}),
    ("DELETE", "tokens/{token}", {"owner"}),
    ("GET", "notices", USERS),
    ("DELETE", "notices/{notice}", {"owner"}),
    ("GET", "invitations", STAFF),
    ("POST", "invitations", STAFF, {}),
    ("DELETE", "invitations/{invitation}", STAFF),
    ("POST", "users/alice/reset-link", STAFF),
    ("GET", "client", ALL),
    ("GET", "starters/tech/python", ALL),
    ("GET", "matches/{practice}", OWNER),
    ("GET", "matches/{practice}/replay", OWNER),
    ("GET", "matches/{practice}/logs", OWNER),
    ("GET", "games", ALL),
    ("GET", "ladders/overall", ALL),
    ("GET", "ladders/tactigonium/classic", ALL),
    ("GET", "bots", ALL),
    ("POST", "bots", USERS, "a bot"),
    ("POST", "bots/remote", USERS, {"name": "far", "game": "tactigonium"}),
    ("POST", "versions/{remote}/leaving", {"owner"}),
    ("GET", "gateway", ALL),
    ("GET", "runtimes", ALL),
    ("GET", "libraries", ALL),
    ("GET", "bots/{bot}", ALL),
    ("GET", "bots/{bot}/record", ALL),
    ("GET", "bots/{bot}/versions", ALL),
    ("GET", "versions/{version}", ALL),
    ("GET", "versions/{version}/source", OWNER),
    ("PUT", "versions/{version}/entries/classic", OWNER, {"active": False}),
    ("GET", "matches", ALL),
    ("GET", "matches/{match}", ALL),
    ("GET", "matches/{match}/replay", ALL),
    ("GET", "matches/{match}/live", ALL),
    ("GET", "matches/{match}/logs", OWNER),
    ("POST", "matches/{match}/retry", STAFF),
    ("GET", "replays.tar?bot={name}", ALL),
    ("GET", "queue", ALL),
    ("POST", "challenges", OWNER, CHALLENGE),
    ("GET", "comparisons", USERS),
    ("POST", "comparisons", OWNER, COMPARISON),
    ("GET", "comparisons/{comparison}", ALL),
    ("POST", "comparisons/{comparison}/cancel", OWNER),
    ("GET", "leagues", ALL),
    ("POST", "leagues", USERS, LEAGUE),
    ("POST", "leagues/preview", USERS, LEAGUE),
    ("GET", "leagues/{league}", ALL),
    ("PUT", "leagues/{league}", ORGANISER, LEAGUE),
    ("PATCH", "leagues/{league}", ORGANISER, {"name": "Renamed"}),
    ("GET", "leagues/{league}/standings", ALL),
    ("GET", "leagues/{league}/standings.csv", ALL),
    ("GET", "leagues/{league}/results.csv", ALL),
    ("GET", "leagues/{league}/schedule.ics", ALL),
    ("GET", "leagues/{league}/pack", set()),  # this league has none
    ("GET", "leagues/{league}/seasons", ALL),
    ("GET", "leagues/{league}/ties", ALL),
    ("GET", "leagues/{league}/audit", ALL),
    ("POST", "leagues/{league}/enter", ORGANISER, {"bot": "{other}"}),
    ("POST", "leagues/{league}/withdraw", ORGANISER | OWNER, MINE),
    ("POST", "leagues/{league}/disqualify", ORGANISER, MINE),
    ("POST", "leagues/{league}/void", ORGANISER, {"match": "{league_match}"}),
    ("POST", "leagues/{league}/void/preview", ORGANISER, {"match": "{league_match}"}),
    ("POST", "leagues/{league}/reinstate", ORGANISER, STRUCK),
    ("POST", "leagues/{league}/reinstate/preview", ORGANISER, STRUCK),
    ("POST", "leagues/{secret_league}/reveal", ORGANISER, {"round": 1}),
    ("POST", "leagues/{league}/pause", ORGANISER, {}),
    ("GET", "teams", USERS),
    ("POST", "teams", USERS, {"name": "Night Owls"}),
    ("POST", "teams", {"former teammate"}, {"name": "Night Owls", "contest": "{contest}"}),
    ("GET", "teams/{team}", INSIDE),
    ("POST", "teams/{team}/accept", TEAM),
    ("POST", "teams/{team}/leave", TEAM),
    ("POST", "teams/{team}/hand-over", OWNER, {"user": "tom"}),
    ("POST", "bots", TEAM, "a bot for the team"),
    ("GET", "notifications", USERS),
    ("PATCH", "notifications", USERS, {"mail": {"round": True}}),
    ("GET", "webhooks", USERS),
    ("POST", "webhooks", TEAM, {**WEBHOOK, "owner": "{team}"}),
    ("GET", "webhooks/{webhook}", TEAM),
    ("DELETE", "webhooks/{webhook}", TEAM),
    ("POST", "webhooks/{webhook}/test", TEAM),
    ("GET", "webhooks/{webhook}/deliveries", TEAM),
    ("GET", "contests", ALL),
    ("POST", "contests", USERS, CONTEST),
    ("GET", "contests/{contest}", INSIDE),
    ("PATCH", "contests/{contest}", ORGANISER, {"name": "Renamed"}),
    ("DELETE", "contests/{unused}", ORGANISER),
    ("GET", "contests/{contest}/ladder", INSIDE),
    ("GET", "contests/{contest}/pack", set()),  # this contest has none
    ("GET", "contests/{contest}/teams", INSIDE),
    ("POST", "contests/{contest}/join", MEMBERS, {}),
    ("POST", "contests/{contest}/leave", INSIDE),
    ("GET", "contests/{contest}/members", ORGANISER),
    ("PUT", "contests/{contest}/members/{member}/team", ORGANISER, {"team": "green"}),
    ("POST", "contests/{contest}/members/{member}/remove", ORGANISER),
    ("POST", "contests/{contest}/roster", ORGANISER, "a roster"),
    ("GET", "contests/{contest}/invitations.csv", ORGANISER),
    ("POST", "contests/{contest}/extensions", ORGANISER, UNTIL),
    ("GET", "contests/{contest}/grades.csv", ORGANISER),
    ("GET", "contests/{contest}/grades.xlsx", ORGANISER),
    ("GET", "contests/{contest}/sources.zip", ORGANISER),
    ("POST", "contests/{contest}/similarity", ORGANISER),
    ("GET", "contests/{contest}/similarity", ORGANISER),
    ("GET", "contests/{contest}/similarity/pairs", ORGANISER),
    ("GET", "contests/{contest}/announcements", INSIDE),
    ("POST", "contests/{contest}/announcements", ORGANISER, {"text": "Hello"}),
    ("POST", "leagues", ORGANISER, {**LEAGUE, "contest": "{contest}"}),
]
# The editor's script sends these as JSON.
SCRIPTED = [
    ("POST", "/play/{seat}/reply", {"owner"}, {"kind": "resign"}),
    ("POST", "/drafts/{draft}/restore", USERS, {"game": "tech", "name": "again", "files": {}}),
    ("POST", "/drafts/{draft}/save", {"owner"}, {"files": {}, "revision": "1", "follows": ["0"]}),
    ("POST", "/drafts/{draft}/try", {"owner"}, {"revision": "{revision}", "opponent": "random"}),
]
ROUTES = PAGES + SCRIPTED + [(method, f"/api/v1/{path}", *rest) for method, path, *rest in API]


def send(client, ids, method, path, body=None, **fields):
    if isinstance(body, str):
        name, content = (
            ("a.csv", b"email\na@example.org") if "roster" in body else ("new.py", b"pass")
        )
        form = {"file": SimpleUploadedFile(name, content), "game": "tactigonium", "owner": "me"}
        team = {"team": ids["team"]} if "team" in body else {}
        return client.post(path.format(**ids), form | team | fields)
    filled = {k: v.format(**ids) if isinstance(v, str) else v for k, v in (body or {}).items()}
    is_json = "/api/" in path or any(path == route[1] for route in SCRIPTED)
    as_json = {"content_type": "application/json"} if is_json and method != "GET" else {}
    if method == "GET":
        return client.get(path.format(**ids))
    return getattr(client, method.lower())(path.format(**ids), filled | fields, **as_json)


def was_allowed(response):
    assert response.status_code < 500
    said = [message.level_tag for message in response.wsgi_request._messages]
    is_sent_to_log_in = "login" in response.get("Location", "")
    return response.status_code < 400 and not (is_sent_to_log_in or "error" in said)
