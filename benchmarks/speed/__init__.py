"""Botfray beside its yardsticks. docs/performance.md says how to run this."""

import botfray  # noqa: F401  so that gRPC is first imported with Botfray's settings
