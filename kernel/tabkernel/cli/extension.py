"""`tabkernel extension`"""

import argparse
import contextlib
import shutil
from pathlib import Path

from tabkernel import settings
from tabkernel.state.pairing import pairing
from tabkernel_bridge.browser.attached.pairing import EXTENSION_FOLDER
from tabkernel_bridge.chromium import snap
from tabkernel_bridge.chromium.discovery import find_browser
from tabkernel_bridge.core.errors import BrowserError


def _loadable_folder(chosen: settings.Settings) -> Path:
    """A snap cannot read the dot folder that pipx and uv install into."""
    with contextlib.suppress(BrowserError):
        if shared := snap.shared_folder(find_browser(chosen.browser)):
            return Path(shutil.copytree(EXTENSION_FOLDER, shared / "extension", dirs_exist_ok=True))
    return EXTENSION_FOLDER


def run(arguments: argparse.Namespace) -> int:
    chosen = settings.load()
    code = pairing(chosen, arguments.new_code).code
    print(
        "1. Open chrome://extensions in your browser, and switch on Developer mode.\n"
        "2. Choose Load unpacked, and this folder:\n\n"
        f"     {_loadable_folder(chosen)}\n\n"
        "3. Open the extension's popup, and enter this pairing code. Keep it to yourself.\n\n"
        f"     {code}\n\n"
        "4. Tick the tabs that the agent may use.\n"
        "5. Run tabkernel with --extension, as in `tabkernel init --extension`."
    )
    return 0
