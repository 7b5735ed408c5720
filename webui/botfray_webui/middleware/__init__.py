"""What every request passes through. settings.py and asgi.py give the order."""

from collections.abc import Awaitable, Callable, Mapping
from typing import Any

from django.http import HttpRequest, HttpResponse

# What Django's middleware wraps.
Handler = Callable[[HttpRequest], HttpResponse]

# What ASGI middleware wraps.
Message = Mapping[str, Any]
Receive = Callable[[], Awaitable[Message]]
Send = Callable[[Message], Awaitable[None]]
Application = Callable[[dict[str, Any], Receive, Send], Awaitable[None]]
