"""Tech: secret deployment, then open manoeuvres, for points. The rules are in rules.md."""
