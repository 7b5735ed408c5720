from importlib import import_module

from django.apps import AppConfig


class WorkersConfig(AppConfig):
    name = "botfray_workers"
    label = "workers"

    def ready(self) -> None:
        import_module("botfray_workers.app")
