"""The `botfray-server` command."""
