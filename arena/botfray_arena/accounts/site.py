"""The site's name, logo, contact address and sign-up mode, which staff set."""

import base64
import json
import unicodedata
from dataclasses import astuple, dataclass
from hashlib import sha256
from io import BytesIO

from django.core.exceptions import ValidationError
from django.core.validators import validate_email
from django.db import transaction
from django.db.models import Case, When
from django.db.models.functions import MD5
from PIL import Image

from botfray.errors import UsageError
from botfray_arena.accounts.staff import require_staff
from botfray_arena.errors import NotFoundError, StaleEditError
from botfray_arena.events.site import USUAL_NAME
from botfray_arena.models import SiteSettings, User

SIGNUP_MODES = ("open", "invitation", "closed")
MAX_NAME_LENGTH = 40
MAX_CONTACT_LENGTH = 254
MAX_LOGO_BYTES = 256 * 1024
MAX_LOGO_SIDE = 2048
LOGO_LIMITS = f"{MAX_LOGO_BYTES // 1024} KB and {MAX_LOGO_SIDE} pixels a side"
# SVG is left out, since it can hold script.
LOGO_TYPES = {"PNG": "image/png", "JPEG": "image/jpeg", "WEBP": "image/webp", "GIF": "image/gif"}


@dataclass(frozen=True)
class Site:
    """What staff have set. Whatever they have not is empty."""

    own_name: str = ""
    contact: str = ""
    signup: str = ""
    logo_digest: str = ""

    @property
    def name(self) -> str:
        return self.own_name or USUAL_NAME

    @property
    def revision(self) -> str:
        """A text that differs whenever a setting does."""
        return sha256(json.dumps(astuple(self)).encode()).hexdigest()[:16]


@dataclass(frozen=True)
class Logo:
    content: bytes
    media_type: str
    digest: str


def current_site() -> Site:
    """Returns the settings in one query, which leaves the logo itself in the database."""
    digest = Case(When(logo="", then="logo"), default=MD5("logo"))
    row = SiteSettings.objects.values_list("name", "contact", "signup", digest).first()
    return Site(*row) if row else Site()


def site_logo() -> Logo:
    row = SiteSettings.objects.values_list("logo", "logo_type", MD5("logo")).first()
    if not (row and row[0]):
        raise NotFoundError("This site has no logo.")
    return Logo(base64.b64decode(row[0]), row[1], row[2])


def change_site(
    user: User, *, revision: str, name: str, contact: str, signup: str, logo: bytes | None = None
) -> None:
    """Stores the settings. Only staff may, and only over the `revision` that they last saw.

    An empty value brings back the default. A `logo` of None keeps the present one.
    """
    require_staff(user, "change the site's settings")
    if signup not in ("", *SIGNUP_MODES):
        raise UsageError("Sign-up must be open, invitation or closed.")
    values = {"name": _checked_name(name), "contact": _checked_contact(contact), "signup": signup}
    if logo is not None:
        values["logo_type"] = _logo_type(logo) if logo else ""
        values["logo"] = base64.b64encode(logo).decode()
    with transaction.atomic():
        rows = SiteSettings.objects.select_for_update()
        # The fixed key keeps two first edits from making a row each.
        row = rows.first() or rows.get_or_create(pk=1)[0]
        if all(getattr(row, field) == value for field, value in values.items()):
            return
        if current_site().revision != revision:
            raise StaleEditError(
                "The site's settings were changed after you opened the page, so yours were not "
                "saved. Here they are as they stand. Make your change again."
            )
        rows.filter(pk=row.pk).update(**values)


def _checked_name(name: str) -> str:
    name = " ".join(name.split())
    if len(name) > MAX_NAME_LENGTH:
        raise UsageError(f"The site's name may have {MAX_NAME_LENGTH} characters at most.")
    # A mail program would decode what follows "=?" in a subject.
    if "=?" in name or any(unicodedata.category(each) == "Cc" for each in name):
        raise UsageError("The site's name may hold neither control characters nor “=?”.")
    return name


def _checked_contact(contact: str) -> str:
    if contact := contact.strip():
        try:
            validate_email(contact)
        except ValidationError:
            raise UsageError("The contact address must be an email address.") from None
    if len(contact) > MAX_CONTACT_LENGTH:
        raise UsageError(f"The contact address may have {MAX_CONTACT_LENGTH} characters at most.")
    return contact


def _logo_type(content: bytes) -> str:
    """Returns the picture's media type, which its content decides and not its file's name."""
    too_large = UsageError(f"That logo is too large. The limit is {LOGO_LIMITS}.")
    if len(content) > MAX_LOGO_BYTES:
        raise too_large
    try:
        with Image.open(BytesIO(content), formats=list(LOGO_TYPES)) as image:
            if max(image.size) <= MAX_LOGO_SIDE:
                image.load()
                # Pillow calls a JPEG with several pictures in it an MPO.
                return LOGO_TYPES.get(image.format or "", LOGO_TYPES["JPEG"])
    except Image.DecompressionBombError:
        pass
    except Exception:  # Each of Pillow's decoders has errors of its own kinds.
        raise UsageError("The logo must be a whole PNG, JPEG, WebP or GIF picture.") from None
    raise too_large
