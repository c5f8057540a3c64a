"""Logging in."""

from tabkernel_bridge.browser.frames import Element
from tabkernel_bridge.calls.call import Call
from tabkernel_bridge.chromium.connection import Params
from tabkernel_bridge.core.errors import BrowserError
from tabkernel_bridge.core.registry import Text, command
from tabkernel_bridge.macros.forms import send_form
from tabkernel_bridge.macros.parts import element_in, eventually, in_frames, ref
from tabkernel_bridge.page.action import Outcome
from tabkernel_bridge.page.locate import Obstacle, matches_of, note_target


async def _login_fields(call: Call) -> tuple[Element | None, Element | None, Params]:
    answers = await in_frames(call, "loginFields")
    frame, found = max(answers, key=lambda each: (bool(each[1]["password"]), bool(each[1]["user"])))
    user, password = (
        element_in(frame, found[k]) if found[k] else None for k in ("user", "password")
    )
    return user, password, found


@command(
    "login",
    smart="login",
    acts=True,
    timeout=10_000,
    variables=("user", "password"),
    keywords="sign authenticate username credentials account",
    example="""
        if smart.navigate("https://example.com")["wall"]:
            smart.login("ann@example.com", secret("PASSWORD"), success_selector="text=Sign out")
    """,
)
async def login(
    call: Call, user: Text, password: Text, success_selector: str | None = None
) -> Outcome:
    """Log in on a one-page or two-step form, and check that it worked.

    It has if `success_selector` shows or, without one, if the form has gone and no code is asked
    for.
    """
    if isinstance(password, str):
        call.shared.secrets.withhold(password)

    async def form(needs_password: bool) -> tuple[Element | None, Element | None]:
        name, secret, found = await _login_fields(call)
        if secret or (name and not needs_password):
            return name, secret
        raise Obstacle(
            (
                f"No {'password field' if needs_password else 'login form'} was found. "
                f"{found['complaint']}"
            ).strip(". ")
        )

    remedy = "Check the page and the user name, or ask the user to log in: smart.checkpoint()."
    name_field, field = await eventually(call, lambda: form(False), remedy, "element_not_found")
    if first := name_field or field:  # A replay looks for it, to tell whether it is logged in.
        await note_target(call, None, first)
    if name_field:
        await call.step("browser_fill", ref(name_field), user)
    if name_field and not field:
        await send_form(call, name_field, None, False)
        _, field = await eventually(call, lambda: form(True), remedy)
    assert field
    await call.step("browser_fill", ref(field), password)
    await send_form(call, field, None, False)

    async def is_in() -> None:
        if success_selector and any(
            each.visible for each in await matches_of(call, success_selector)
        ):
            return
        _, still_asked, found = await _login_fields(call)
        if found["asks_code"]:
            raise BrowserError(
                "action_error",
                "The site asks for a code.",
                "Fill it in, or hand over with smart.checkpoint().",
            )
        if still_asked and found["complaint"]:
            raise BrowserError("action_error", f"The login failed: {found['complaint']!r}", remedy)
        if still_asked or success_selector or (call.tab.traffic.status or 0) >= 400:
            raise Obstacle(
                "The login failed: its form is still shown"
                if still_asked
                else "The login was not confirmed"
            )

    await eventually(call, is_in, remedy)
    return call.joined(logged_in=True)
