"""Runs strangers' code in bubblewrap: no network, no secrets, and bounded resources.

It can be imported anywhere, but runs only on Linux. Start at `probe.find_sandbox`, and then
`host.SandboxHost`.
"""
