"""Generated requests against the OpenAPI document of a running site."""

import pytest
from django.conf import settings

from tests.rigs.bots import bot_source, write_bot
from tests.rigs.commands import output_of, run
from tests.rigs.stack import NO_LADDERS
from tests.rigs.waiting import wait_for

LEAGUE = {"name": "Cup", "game": "tech", "variant": "duel", "format": "round_robin"}
CHECKS = (
    "not_a_server_error",
    "status_code_conformance",
    "content_type_conformance",
    "response_headers_conformance",
    "response_schema_conformance",
)
SEED = 2 if settings.ON_POSTGRES else 1  # so that the two runs send different requests


@pytest.mark.database
@pytest.mark.timeout(900)
def test_seeded_schemathesis_run_gets_only_responses_that_fit_the_schema(make_stack, tmp_path):
    with make_stack(environment=NO_LADDERS) as site:
        token = site.token("alice", "--staff")
        bot = write_bot(tmp_path / "mybot", bot_source())
        output_of(site.botfray(token, "submit", bot, "--game", "tactigonium", "--wait"))
        entrants = {"entrants": ["house/greedy", "house/random"]}
        site.request("POST", "leagues", token, json=LEAGUE | entrants).raise_for_status()
        wait_for(lambda: site.get("leagues/1")["status"] == "finished", "the league")
        mine = site.get("bots", owner="alice")["items"][0]["id"]
        version = site.get(f"bots/{mine}/versions")["items"][0]["id"]
        site.request("PUT", f"versions/{version}/entries/classic", token, json={"active": False})
        done = run(
            "schemathesis",
            *("run", f"{site.url}/api/v1/openapi.json", "--url", site.url, "--seed", SEED),
            *("--checks", ",".join(CHECKS), "--phases", "fuzzing", "--max-examples", "10"),
            *("--header", f"Authorization: Bearer {token}", "--generation-database", "none"),
            # It would revoke the token that it is using.
            *("--exclude-path", "/api/v1/tokens/{token_id}", "--suppress-health-check", "all"),
            # The site would call the addresses that it makes up.
            *(
                "--exclude-path",
                "/api/v1/webhooks",
                "--exclude-path",
                "/api/v1/webhooks/{webhook_id}/test",
            ),
            cwd=tmp_path,
            timeout=800,
        )
        assert done.returncode == 0, done.stdout[-6000:]
    assert "Traceback" not in site.output
