"""The rules, one subject a module, as functions of a `Raid`. Start at `sequence`."""
