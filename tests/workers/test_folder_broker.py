from celery import Celery

from botfray_workers.app import _configuration


def test_empty_and_cut_off_messages_are_passed_over(settings, tmp_path):
    settings.BOTFRAY_DATA, settings.REDIS_URL = tmp_path, ""
    with Celery(set_as_current=False) as app:
        app.add_defaults(_configuration)
        app.send_task("whole")
        for number, content in enumerate([b"", b'{"body": "e']):
            (tmp_path / "broker" / "messages" / f"0_{number}.botfray.msg").write_bytes(content)
        with app.connection() as connection, connection.channel() as channel:
            assert channel.basic_get("botfray", no_ack=True).headers["task"] == "whole"
            assert channel.basic_get("botfray", no_ack=True) is None
