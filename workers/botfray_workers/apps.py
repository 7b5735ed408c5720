from importlib import import_module

from django.apps import AppConfig

from botfray_arena.events.addresses import allowed_networks


class WorkersConfig(AppConfig):
    name = "botfray_workers"
    label = "workers"

    def ready(self) -> None:
        import_module("botfray_workers.app")
        allowed_networks()  # so that a mistake in that setting stops every role as it starts
