"""`tabkernel extension`"""

import argparse

from tabkernel import settings
from tabkernel.state.pairing import pairing
from tabkernel_bridge.browser.attached.pairing import EXTENSION_FOLDER


def run(arguments: argparse.Namespace) -> int:
    code = pairing(settings.load(), arguments.new_code).code
    print(
        "1. Open chrome://extensions in your browser, and switch on Developer mode.\n"
        "2. Choose Load unpacked, and this folder:\n\n"
        f"     {EXTENSION_FOLDER}\n\n"
        "3. Open the extension's popup, and enter this pairing code. Keep it to yourself.\n\n"
        f"     {code}\n\n"
        "4. Tick the tabs that the agent may use.\n"
        "5. Run tabkernel with --extension, as in `tabkernel init --extension`."
    )
    return 0
