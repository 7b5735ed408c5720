"""Tech: secret deployment, then open manoeuvres, for points. See docs/games/tech.md."""
