from django.apps import AppConfig


class WebuiConfig(AppConfig):
    name = "botfray_webui"
    label = "webui"
