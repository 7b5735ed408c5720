"""Single sign-on: logging in through an OpenID Connect provider or GitHub."""
