"""Providers of single sign-on, on loopback: a real OpenID provider, and a stand-in for GitHub."""

import html
import re
import secrets
import threading
from urllib.parse import urlencode

import flask
import httpx
import oidc_provider_mock
import pytest
from werkzeug.serving import make_server

from tests.rigs.forms import csrf_field

# A client is slow to make, since it loads every certificate authority.
_http = httpx.Client(limits=httpx.Limits(max_keepalive_connections=0), timeout=60)


class Served:
    """Serves a Flask app inside a `with` block. While `broken` is set, that is its answer."""

    def __init__(self, app):
        self.broken, self.app = None, app
        app.before_request(lambda: self.broken)

    def __enter__(self):
        self._server = make_server("127.0.0.1", 0, self.app, threaded=True)
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        self._thread = threading.Thread(target=self._server.serve_forever, args=[0.02])
        self._thread.start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._thread.join()


class OpenIdProvider(Served):
    """oidc-provider-mock, which checks a client's secret and the address that it registered."""

    def __init__(self):
        super().__init__(oidc_provider_mock.app(require_client_registration=True))

    def __enter__(self):
        self._patch = pytest.MonkeyPatch()
        self._patch.setenv("AUTHLIB_INSECURE_TRANSPORT", "1")
        return super().__enter__()

    def __exit__(self, *_):
        super().__exit__()
        self._patch.undo()

    def register(self, site):
        """Registers a site as a client, and returns its id and its secret."""
        wanted = {
            "redirect_uris": [f"{site}/accounts/sso/oidc/callback/"],
            "token_endpoint_auth_method": "client_secret_post",
        }
        client = _http.post(f"{self.url}/oauth2/clients", json=wanted).raise_for_status().json()
        return client["client_id"], client["client_secret"]

    def knows(self, person, email, verified=True, **claims):
        claims |= {"email": email} | ({} if verified is None else {"email_verified": verified})
        _http.put(f"{self.url}/users/{person}", json=claims).raise_for_status()


class GitHub(Served):
    """The routes of GitHub Enterprise that a login uses. `user` is always logged in to it."""

    client_id, secret = "the-client", "the-secret"

    def __init__(self, user, emails):
        super().__init__(flask.Flask(__name__))
        self.user, self.emails = user, emails
        codes, token, request = set(), secrets.token_hex(), flask.request

        @self.app.get("/login/oauth/authorize")
        def authorize():
            assert request.args["scope"] == "user:email"
            codes.add(code := secrets.token_hex())
            answer = urlencode({"code": code, "state": request.args["state"]})
            return flask.redirect(f"{request.args['redirect_uri']}?{answer}")

        @self.app.post("/login/oauth/access_token")
        def access_token():
            codes.remove(request.form["code"])
            assert request.form["client_secret"] == self.secret
            return urlencode({"access_token": token, "token_type": "bearer"})

        @self.app.get("/api/v3/<path:route>")
        def api(route):
            assert request.headers["Authorization"] == f"token {token}"
            return {"user": self.user, "user/emails": self.emails}[route]


def press(client, page):
    """Presses a page's button for the OpenID provider, and returns the site's answer."""
    form = re.search(r'action="/accounts/sso/oidc/">(.*?)</form>', page.text, re.S)[1]
    fields = {k: html.unescape(v) for k, v in re.findall(r'name="(\w+)" value="(.*?)"', form)}
    return client.post("/accounts/sso/oidc/", fields)


def answer_of_provider(leaving, **form):
    """Fills in the provider's page, and returns the address to which it sends the browser back."""
    return _http.post(leaving["Refresh"].removeprefix("0; url="), data=form).headers["Location"]


def come_as(client, person, page="/accounts/login/"):
    """Goes from a page to the provider and back, and returns the page at which that ends."""
    leaving = press(client, client.get(page, follow=True) if isinstance(page, str) else page)
    return client.get(answer_of_provider(leaving, sub=person), follow=True)


def choose(client, page, name):
    return client.post("/accounts/sso/signup/", {"username": name} | csrf_field(page), follow=True)
