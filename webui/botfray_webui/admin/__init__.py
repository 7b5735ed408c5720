"""Django admin. Django imports this package, whose modules register the models."""

from botfray_webui.admin import core, leagues

__all__ = ["core", "leagues"]
