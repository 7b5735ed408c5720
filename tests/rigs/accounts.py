"""Signs up, logs in and resets passwords through the site's own forms."""

from botfray_arena.models import User

PASSWORD = {"password1": "a long pass phrase", "password2": "a long pass phrase"}


def signs_up(client, name, address="/accounts/signup/", **fields):
    client.get(address)
    client.post("/accounts/signup/", {"username": name, **PASSWORD, **fields})
    return User.objects.filter(username=name).exists()


def logs_in(client, name, password):
    return client.post("/accounts/login/", {"login": name, "password": password}).status_code == 302


def resets_password(client, link):
    form = client.get(link)
    return form.status_code == 302 and client.post(form.url, PASSWORD).status_code == 302


def with_password(user, password="the right one"):
    user.set_password(password)
    user.save()
    return user


def log_in(client, user):
    """Logs in through the form, since the Email page wants a recent login."""
    with_password(user)
    client.logout()
    client.get("/accounts/login/")
    form = {"login": user.username, "password": "the right one"}
    client.post(
        "/accounts/login/", form | {"csrfmiddlewaretoken": client.cookies["csrftoken"].value}
    )
    client.cookies.pop("messages")
    return client
