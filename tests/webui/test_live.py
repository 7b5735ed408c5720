"""The stream of a live match, through the site's whole ASGI application."""

import asyncio

import pytest
from asgiref.sync import sync_to_async
from django.db import connections

from botfray.v1 import replay_pb2
from botfray_arena.accounts.tokens import issue_token
from botfray_arena.contests import members
from botfray_arena.matches.live import publish_chunk
from botfray_webui.api import live
from botfray_webui.asgi import application
from tests.rigs.arena import claim
from tests.rigs.contests import enrol, make_contest, submit

STEP = replay_pb2.ReplayChunk(steps=[{}])


def in_a_thread(job):
    def run():
        job()
        connections.close_all()

    return sync_to_async(run, thread_sensitive=False)()


@pytest.mark.django_db(transaction=True)
def test_a_stream_ends_for_somebody_who_is_removed_while_they_watch(alice, bob, monkeypatch):
    monkeypatch.setattr(live, "RECHECK_SECONDS", 0)
    contest = make_contest(alice)
    ann, ben = enrol(contest, red=["ann"], blue=["ben"])
    match = claim(submit(ann, contest, passes=None).entries.get().trial)
    publish_chunk(match, STEP)
    tokens = {user: issue_token(user, "test") for user in (bob, ben)}

    async def watch(user):
        incoming, sent = asyncio.Queue(), asyncio.Queue()
        incoming.put_nowait({"type": "http.request"})
        headers = [(b"host", b"localhost"), (b"authorization", f"Bearer {tokens[user]}".encode())]
        scope = {"type": "http", "method": "GET", "path": f"/api/v1/matches/{match.pk}/live"}
        served = asyncio.create_task(
            application(scope | {"headers": headers}, incoming.get, sent.put)
        )
        status, bodies = (await sent.get())["status"], [(await sent.get())["body"]]
        if status == 200:
            await in_a_thread(lambda: members.remove(alice, contest, user.contest_members.get().pk))
            await in_a_thread(lambda: publish_chunk(match, STEP))
            bodies.append((await sent.get())["body"])
        incoming.put_nowait({"type": "http.disconnect"})
        await served
        return status, [body.split()[0] for body in bodies]

    try:
        assert asyncio.run(watch(bob)) == (404, [b'{"detail":'])
        assert asyncio.run(watch(ben)) == (200, [b"data:", b"event:"])
    finally:
        live._reader.submit(connections.close_all).result()
