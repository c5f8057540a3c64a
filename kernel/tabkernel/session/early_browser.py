"""Launches a headless browser as the session starts, so that it is ready for the first command."""

import contextlib
import os
import sys

from tabkernel import settings
from tabkernel.environment import variable
from tabkernel.state.directory import STARTS_BROWSER
from tabkernel_bridge.chromium.launch import Chromium, LaunchOptions
from tabkernel_bridge.core.errors import CodedError
from tabkernel_bridge.policy.addresses import AddressRules


def launch_if_wanted() -> Chromium | None:
    """Not if its flags name ports that are not open yet: our proxy's or, on Windows, our own."""
    if not os.environ.pop(variable(STARTS_BROWSER), None) or sys.platform == "win32":
        return None
    with contextlib.suppress(CodedError, OSError):  # The first command tries again, and reports it.
        chosen = settings.load()
        options = LaunchOptions(chosen.browser, chosen.browser_args, chosen.headless)
        policy = settings.load_policy(chosen)
        if options.is_headless and not (chosen.attaches or chosen.proxy or policy.limits_addresses):
            return Chromium(options, AddressRules(policy, frozenset()).browser_flags())
    return None
