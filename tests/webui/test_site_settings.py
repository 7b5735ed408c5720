"""Staff set the site's name, logo, contact address and sign-up mode."""

import re
from email import message_from_bytes, policy
from io import BytesIO

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import OperationalError, connection
from django.test.utils import CaptureQueriesContext
from PIL import Image

from botfray.errors import UsageError
from botfray_arena.accounts import site
from botfray_arena.errors import NotAllowedError
from botfray_arena.events.site import site_name
from botfray_arena.models import SiteSettings
from tests.rigs.accounts import log_in, signs_up
from tests.rigs.forms import csrf_field
from tests.rigs.pages import words_of


def picture(kind="PNG", size=(40, 20), colour="red"):
    file = BytesIO()
    Image.new("RGB", size, colour).save(file, kind)
    return file.getvalue()


def save(client, page=None, logo=None, **fields):
    """Sends the form of a staff page, which is opened now unless one is given."""
    page = page or client.get("/staff/")
    form = page.context["site_form"]
    values = {name: form[name].value() for name in ("revision", "name", "contact", "signup")}
    if logo is not None:
        values["logo"] = SimpleUploadedFile("logo.png", logo, "image/png")
    sent = {f"site-{name}": value for name, value in (values | fields).items()}
    return client.post("/staff/", sent | csrf_field(page), follow=True)


def logo_address(page):
    return re.search(r'class="logo" src="(.*?)"', page.text)[1]


def test_name_is_text_in_the_header_the_title_and_mail(visitor, staff, mailbox):
    assert site_name() == "Botfray"
    save(visitor(staff), name="<b>Zoë</b> &\r\nBcc: co")
    name = "<b>Zoë</b> & Bcc: co"
    assert site_name() == name
    for page in (visitor().get("/accounts/login/"), log_in(visitor(), staff).get("/admin/")):
        assert page.text.count("&lt;b&gt;Zoë&lt;/b&gt; &amp; Bcc: co") == 2
        assert "Botfray" not in page.text
    signs_up(visitor(), "carol", email="carol@example.org")
    mail = message_from_bytes(mailbox[0].content, policy=policy.default)
    assert (mail["Subject"].strip(), mail["Bcc"]) == (f"[{name}] Confirm your email address", None)
    assert f'The {name} account "carol"' in mail.get_content()
    save(visitor(staff), name="")
    assert site_name() == "Botfray"


def test_contact_is_in_the_footer_and_where_pages_say_to_ask_staff(visitor, staff):
    assert "<footer" not in visitor().get("/").text
    save(visitor(staff), contact="help?x@example.org", signup="closed")
    assert 'href="mailto:help%3Fx@example.org"' in visitor().get("/").text
    for path in ("password/reset", "signup", "inactive"):
        main = visitor().get(f"/accounts/{path}/").text.partition("</main>")[0]
        assert ">help?x@example.org<" in main


def test_sign_up_mode_overrides_the_variable_until_it_is_handed_back(visitor, staff):
    assert "Sign-up is set to “closed”" in words_of(save(visitor(staff), signup="closed"))
    assert not signs_up(visitor(), "carol")
    save(visitor(staff), signup="")
    assert signs_up(visitor(), "carol")


@pytest.mark.parametrize("kind", site.LOGO_TYPES)
def test_logo_is_served_as_what_it_is_to_strangers_too(visitor, staff, settings, kind):
    settings.BOTFRAY_REQUIRE_LOGIN = True
    address = logo_address(save(visitor(staff), logo=picture(kind)))
    logo = visitor().get(address)
    assert (logo.content, logo["Content-Type"]) == (picture(kind), f"image/{kind.lower()}")
    assert "immutable" in logo["Cache-Control"]
    assert visitor().get(address, headers={"If-None-Match": logo["ETag"]}).status_code == 304


def test_logo_is_kept_replaced_and_removed(visitor, staff):
    client = visitor(staff)
    first = logo_address(save(client, logo=picture()))
    assert logo_address(save(client, name="Club")) == first
    assert logo_address(save(client, logo=picture(colour="blue"))) != first
    assert client.get(first)["Cache-Control"] == "no-cache"
    assert 'class="logo"' not in save(client, remove_logo="on").text
    assert client.get(first).status_code == 404


@pytest.mark.parametrize(
    ("fields", "said"),
    [
        ({"logo": b'<svg xmlns="http://www.w3.org/2000/svg"/>'}, "must be a whole PNG"),
        ({"logo": picture("BMP")}, "must be a whole PNG"),
        ({"logo": picture()[:60]}, "must be a whole PNG"),
        ({"logo": picture() + bytes(site.MAX_LOGO_BYTES)}, "The limit is 256 KB"),
        ({"logo": picture(size=(2049, 1))}, "That logo is too large"),
        ({"logo": b""}, "empty"),
        ({"name": "x" * 41}, "at most 40"),
        ({"name": "=?utf-8?q?x?="}, "may hold neither"),
        ({"name": "a\x1bb"}, "may hold neither"),
        ({"contact": "javascript:alert(1)"}, "valid email address"),
        ({"signup": "maybe"}, "valid choice"),
    ],
)
def test_bad_value_is_refused_and_nothing_is_saved(visitor, staff, fields, said):
    page = save(visitor(staff), **{"name": "Club"} | fields)
    assert said in words_of(page)
    assert "were not saved" in words_of(page)
    assert site.current_site() == site.Site()


@pytest.mark.parametrize("change", [{"signup": "closed"}, {"logo": picture()}])
def test_stale_form_does_not_undo_anothers_change(visitor, staff, change):
    client = visitor(staff)
    stale = client.get("/staff/")
    save(visitor(staff), **change)
    theirs = site.current_site()
    answer = save(client, stale, name="Club")
    assert "were changed after you opened the page" in words_of(answer)
    assert site.current_site() == theirs
    save(client, answer, name="Club")
    assert site.current_site() == site.Site("Club", "", theirs.signup, theirs.logo_digest)
    assert SiteSettings.objects.count() == 1


def test_form_that_is_sent_again_later_does_nothing(visitor, staff):
    client = visitor(staff)
    page = client.get("/staff/")
    save(client, page, name="Club")
    save(client, name="")
    save(client, page, name="Club")
    assert site_name() == "Botfray"


def test_verb_makes_its_own_checks(alice, staff):
    values = {"revision": site.Site().revision, "name": "Club", "contact": "", "signup": ""}
    with pytest.raises(NotAllowedError):
        site.change_site(alice, **values)
    for wrong in ({"name": "x" * 41}, {"contact": "nobody"}, {"signup": "maybe"}):
        with pytest.raises(UsageError):
            site.change_site(staff, **values | wrong)


def test_page_reads_the_settings_once(visitor, staff):
    save(visitor(staff), name="Club", contact="help@example.org", logo=picture())
    with CaptureQueriesContext(connection) as queries:
        visitor().get("/accounts/inactive/")
    assert len(queries) == 1


def test_error_page_is_shown_while_the_database_is_down(visitor):
    def fail(*_):
        raise OperationalError("down")

    with connection.execute_wrapper(fail):
        page = visitor().get("/nothing/")
    assert (page.status_code, "Not found · Botfray" in page.text) == (404, True)
