from importlib import import_module

from django.apps import AppConfig


class WebuiConfig(AppConfig):
    name = "botfray_webui"
    label = "webui"

    def ready(self) -> None:
        # Django finds only admin.py by itself.
        import_module("botfray_webui.league_admin")
