"""Deletes expired sessions and cache entries.

Django leaves them in the database, and both can name a person.
"""

from django.conf import settings
from django.contrib.sessions.models import Session
from django.db import connection
from django.utils import timezone


def delete_expired_sessions() -> None:
    """Deletes what has expired. It looks first, so that most ticks take no write lock."""
    now = timezone.now()
    if (sessions := Session.objects.filter(expire_date__lt=now)).exists():
        sessions.delete()
    table = connection.ops.quote_name(str(settings.CACHES["default"]["LOCATION"]))
    expired, moment = (
        f"FROM {table} WHERE expires < %s",
        connection.ops.adapt_datetimefield_value(now),
    )
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT 1 {expired} LIMIT 1", [moment])
        if cursor.fetchone():
            cursor.execute(f"DELETE {expired}", [moment])
