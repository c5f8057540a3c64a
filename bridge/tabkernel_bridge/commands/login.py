"""Logging in."""

from tabkernel_bridge.browser.frames import Element, if_possible
from tabkernel_bridge.calls.call import Call
from tabkernel_bridge.core.errors import BrowserError
from tabkernel_bridge.core.registry import Text, command
from tabkernel_bridge.macros.forms import send_form
from tabkernel_bridge.macros.parts import element_in, eventually, in_frames, ref
from tabkernel_bridge.page.action import Outcome
from tabkernel_bridge.page.locate import Obstacle, matches_of, note_target
from tabkernel_bridge.page.walls import wall_of
from tabkernel_bridge.policy.addresses import is_login_address
from tabkernel_bridge.scripts.shapes import LoginFields
from tabkernel_bridge.writes.log import Write

_REMEDY = "Check the page and the user name, or ask the user to log in: smart.checkpoint()."
_UNCONFIRMED = (
    "The login form has gone, but nothing shows that the login worked. Look at the page, or pass "
    "success_selector."
)


async def _login_fields(call: Call) -> tuple[Element | None, Element | None, LoginFields]:
    answers = await in_frames(call, lambda agent: agent.loginFields())
    frame, found = max(answers, key=lambda each: (bool(each[1]["password"]), bool(each[1]["user"])))
    user, password = (
        element_in(frame, found[k]) if found[k] else None for k in ("user", "password")
    )
    return user, password, found


async def _kept_by_site(call: Call) -> set[str]:
    """The cookies and storage entries in which a site would keep a login."""
    tab = call.tab
    cookies = (await tab.session.send_raw("Network.getCookies"))["cookies"]
    document = tab.main.document
    stored = await if_possible(document.agent.storedEntries()) if document else None
    return {*(f"{each['name']}={each['value']}" for each in cookies), *(stored or ())}


def _failed_request(writes: list[Write]) -> str | None:
    """Why the password may not have reached the site, or was turned down."""
    sent = [each for each in writes if each.kind != "beacon" and each.is_the_users]
    return None if any(each.succeeded for each in sent) or not sent else sent[-1].doubt()


def _names(entries: set[str]) -> set[str]:
    return {each.partition("=")[0] for each in entries}


async def _is_shown_to_be_in(
    call: Call, user: Text, before: set[str], sent: list[Write], complaint: str
) -> bool:
    """The form has gone, which it also does for "your account is locked"."""
    tab = call.tab
    page = await tab.main.current().agent.signsOfLogin(user if isinstance(user, str) else None)
    if (wall := await wall_of(tab)) and wall["kind"] != "empty":
        raise BrowserError(
            "action_error", f"The login failed. {wall['reason']}", wall["suggestion"]
        )
    if page["offers_logout"]:
        return True
    if (tab.traffic.status or 0) >= 400:
        raise Obstacle("The login was not confirmed")
    is_dead_end = page["is_bare"] and (bool(complaint) or page["offers_login"])
    if is_dead_end and complaint:
        raise BrowserError("action_error", f"The login failed: {complaint!r}", _REMEDY)
    has_moved_on = tab.url != call.page and not is_login_address(tab.url)
    kept = await _kept_by_site(call) - before
    # Some sites renew their cookies with every answer, so a new value alone proves nothing.
    has_new_entry = bool(_names(kept) - _names(before))
    has_fetched_data = bool(sent) and tab.traffic.data_asked_at > sent[0].sent_at
    if not (has_new_entry or page["names_user"] or (has_fetched_data and not tab.traffic.failures)):
        return False
    signs = [bool(kept), has_moved_on, not page["is_bare"], page["names_user"] * 2]
    return not (is_dead_end or complaint) and sum(signs) - page["offers_login"] >= 2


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

    `logged_in` is True if `success_selector` shows or, without one, if the page gives evidence of
    it. It is None, with a warning, if the form has merely gone.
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

    name_field, field = await eventually(call, lambda: form(False), _REMEDY, "element_not_found")
    if first := name_field or field:  # A replay looks for it, to tell whether it is logged in.
        await note_target(call, None, first)
    if name_field:
        await call.step("browser_fill", ref(name_field), user)
    if name_field and not field:
        with call.tab.writes.expecting_refusals():  # That is how some sites ask for the password.
            await send_form(call, name_field, None, False)
        _, field = await eventually(call, lambda: form(True), _REMEDY)
    assert field
    await call.step("browser_fill", ref(field), password)
    before, earlier = await _kept_by_site(call), len(call.writes())
    await send_form(call, field, None, False)

    async def is_in() -> bool:
        if success_selector and any(
            each.visible for each in await matches_of(call, success_selector)
        ):
            return True
        _, still_asked, found = await _login_fields(call)
        if found["asks_code"]:
            raise BrowserError(
                "action_error",
                "The site asks for a code.",
                "Fill it in, or hand over with smart.checkpoint().",
            )
        if still_asked and found["complaint"]:
            raise BrowserError("action_error", f"The login failed: {found['complaint']!r}", _REMEDY)
        if why := _failed_request(sent := call.writes()[earlier:]):
            raise BrowserError("action_error", f"The login failed. {why}", _REMEDY)
        if still_asked or success_selector:
            raise Obstacle(
                "The login failed: its form is still shown"
                if still_asked
                else "The login was not confirmed"
            )
        return await _is_shown_to_be_in(call, user, before, sent, found["complaint"])

    if not (is_confirmed := await eventually(call, is_in, _REMEDY)):
        call.tab.warn(_UNCONFIRMED)
    call.tab.aftermath.views += 1
    return call.joined(logged_in=is_confirmed or None)
