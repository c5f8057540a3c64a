"""Importing this registers the commands that the session adds to the bridge's own."""

import tabkernel.demo.commands
import tabkernel.skills.commands  # noqa: F401
