"""Sending, intercepting and slowing requests."""

import json
import re
from typing import Annotated, Any, Literal
from urllib.parse import urljoin

from pydantic import AfterValidator, Field

from tabkernel_bridge.browser.interception import Rule
from tabkernel_bridge.calls.call import Call
from tabkernel_bridge.chromium.connection import CdpError, Params
from tabkernel_bridge.chromium.streams import save_stream
from tabkernel_bridge.commands.responses import LARGEST_INLINE_BODY, body_file
from tabkernel_bridge.core.errors import BrowserError, denied
from tabkernel_bridge.core.registry import Count, command, one_of
from tabkernel_bridge.network.log import masked
from tabkernel_bridge.policy.addresses import navigable
from tabkernel_bridge.writes.content import error_in

_MOST_RULES = 100
_LONGEST_DELAY_MS = 25_000
# Download and upload in kilobits a second, and latency in milliseconds.
_PRESETS = {
    "offline": (0, 0, 0),
    "slow-3g": (400, 400, 2000),
    "fast-3g": (1440, 675, 563),
    "4g": (8100, 1350, 165),
    "wifi": (30_000, 15_000, 2),
    "none": (0, 0, 0),
}


def _checked(headers: dict[str, str]) -> dict[str, str]:
    for name, value in headers.items():
        if not re.fullmatch(r"[\w!#$%&'*+.^`|~-]+", name, re.ASCII) or re.search(
            r"[\r\n\0]", value
        ):
            raise ValueError(f"{name[:40]!r} is not a header's name with one line of text")
    return {name.lower(): value for name, value in headers.items()}


Headers = Annotated[dict[str, str], AfterValidator(_checked)]
Body = str | dict[str, Any] | list[Any] | None
Rate = Annotated[float, Field(ge=0, le=1e9)] | None


def _as_text(body: Body) -> str | None:
    return body if body is None or isinstance(body, str) else json.dumps(body, default=repr)


@command(
    "browser_intercept",
    recorded=True,
    needs="tab",
    keywords="block mock stub fake route delay modify requests api response ads images stop",
    example=(
        """bridge.send("browser_intercept", pattern="/api/user", action="mock", body={"id": """
        """1})"""
    ),
)
async def intercept(
    call: Call,
    pattern: str,
    action: Literal["block", "mock", "modify", "disable"],
    body: Body = None,
    status_code: Annotated[int, Field(ge=200, le=599)] | None = None,
    headers: Headers | None = None,
    method: str | None = None,
    delay: Annotated[float, Field(ge=0, le=_LONGEST_DELAY_MS)] = 0,
    times: Count | None = None,
) -> Params:
    """Block, mock or modify the requests of a tab, its frames and pop-ups, by a part of the URL.

    In `pattern` * stands for anything, and the latest rule wins. "modify" adds `headers`, and
    replaces the real answer's `body` or status. "disable" removes the rule, and with "*" all.
    A rule may hold for one `method` only, `delay` each request, and end after so many `times`.
    """
    rules, method = call.tab.interception.rules, method and method.upper()
    if action == "disable":
        rules[:] = [
            each
            for each in rules
            if pattern not in ("*", each.pattern) or method not in (None, each.method)
        ]
    else:
        # One that ends goes on top of the others, as for "fail once, and then succeed".
        rules[:] = [
            each
            for each in rules
            if (times or (each.pattern, each.method) != (pattern, method))
            and (not each.is_spent or each.answering)
        ]
        if len(rules) >= _MOST_RULES:
            message = f"A tab takes {_MOST_RULES} rules at most."
            raise BrowserError("invalid_argument", message, "Disable some, or use a wider pattern.")
        answer = _as_text(body), status_code, headers or {}
        rules.append(Rule(pattern, action, *answer, method, delay, times))
    await call.tab.apply_rules()
    listed = [
        {"pattern": each.pattern, "action": each.action, "hits": each.hits}
        | {key: value for key in ("method", "delay", "times") if (value := getattr(each, key))}
        for each in rules
    ]
    return {"rules": listed}


@command(
    "replay_request",
    shapes_run=True,
    effect="destroys",
    timeout=30_000,
    keywords="send http api call fetch post curl resend authenticated logged",
    example='bridge.send("replay_request", url="https://example.com")["status"]',
)
async def replay_request(
    call: Call,
    url: str,
    method: str = "GET",
    headers: Headers | None = None,
    body: Body = None,
    path: str | None = None,
) -> Params:
    """Send a request with the tab's cookies, and return its `status`, `headers` and `body`.

    A dict is sent as JSON. A binary answer, or one over 100 kB, goes to `path` in the workspace.
    """
    url = navigable(urljoin(call.tab.url, url) if url.startswith(("/", "?", ".")) else url)
    typed = {} if body is None or isinstance(body, str) else {"content-type": "application/json"}
    options = {"method": method.upper(), "headers": typed | (headers or {}), "body": _as_text(body)}
    # From an empty page of the same origin, neither CORS nor the page's own rules are in the way.
    async with call.browser.scratch_tab(call.tab) as tab:
        parsed = await tab.main.current().agent.parseUrl(url)
        await call.browser.rules.check_url(parsed["href"])
        await tab.override("Network.setBypassServiceWorker", {"bypass": True})
        await call.step(
            "browser_intercept", "*", "mock", "<link rel=icon href=data:,>", tab_id=tab.id
        )
        await call.step("browser_navigate", parsed["origin"], tab_id=tab.id)
        await call.step("browser_intercept", "*", "disable", tab_id=tab.id)
        document = tab.main.current()
        answer: Params = await document.agent.request(
            url, options, 0 if path else LARGEST_INLINE_BODY
        )
        if "failure" in answer:
            await call.browser.until_polled(lambda: not tab.network.in_flight)
            failed = next((each for each in list(tab.network.exchanges)[::-1] if each.error), None)
            if failed and (refusal := call.browser.rules.refusal_of(failed.url)):
                raise denied(f"{url[:200]} redirects to a blocked address. {refusal.message}")
            reason = failed and failed.error
            raise BrowserError(
                "network_error",
                f"{url[:200]} could not be fetched: {reason or answer['failure']}",
                "Check the address. A redirect to another site is followed only if CORS allows it.",
            )
        file = None
        for write in (
            call.writes()[-1:] if "json" in answer["headers"].get("content-type", "") else ()
        ):
            write.error = write.error or error_in(answer["body"] or "", bool(write.operation))
        if answer["body"] is None:
            file = await body_file(call, path, answer["headers"].get("content-type", ""))
            blob = await document.run("() => agent.lastBody()")
            handle = await document.send("IO.resolveBlob", {"objectId": blob["objectId"]})
            await save_stream(tab.session, f"blob:{handle['uuid']}", file)
    return answer | {"headers": masked(answer["headers"], False), "path": file and str(file)}


@command(
    "emulate_network",
    recorded=True,
    keywords="throttle slow connection offline 3g bandwidth latency speed",
    example='bridge.send("emulate_network", preset="4g")',
)
async def emulate_network(
    call: Call,
    preset: str | None = None,
    download_kbps: Rate = None,
    upload_kbps: Rate = None,
    latency_ms: Rate = None,
) -> Params:
    """Slow the tab's network. The presets are offline, slow-3g, fast-3g, 4g, wifi and none."""
    preset = one_of("preset", preset or "none", _PRESETS)
    given = download_kbps, upload_kbps, latency_ms
    down, up, latency = (
        b if a is None else a for a, b in zip(given, _PRESETS[preset], strict=True)
    )
    offline = preset == "offline"
    rates = {"downloadThroughput": down * 125 or -1, "uploadThroughput": up * 125 or -1}
    state = {"offline": offline, "latency": latency, **rates}
    rules = {"matchedNetworkConditions": [state | {"urlPattern": ""}]}
    try:
        await call.tab.override(
            "Network.emulateNetworkConditionsByRule",
            rules | {"emulateOfflineServiceWorker": offline},
        )
        await call.tab.override("Network.overrideNetworkState", state)
    except CdpError:  # Older browsers have only the method that is now deprecated.
        await call.tab.override("Network.emulateNetworkConditions", state)
    return {"offline": offline, "download_kbps": down, "upload_kbps": up, "latency_ms": latency}


@command(
    "set_cache_disabled",
    recorded=True,
    keywords="bypass fresh http caching off",
    example='bridge.send("set_cache_disabled", disabled=True)',
)
async def set_cache_disabled(call: Call, disabled: bool = True) -> Params:
    """Have the tab fetch everything anew, or use the cache again."""
    await call.tab.override("Network.setCacheDisabled", {"cacheDisabled": disabled})
    return {"disabled": disabled}


@command(
    "set_extra_headers",
    shapes_run=True,
    keywords="custom http authorization bearer token every request add",
    example='bridge.send("set_extra_headers", headers={"X-Trace": "1"})',
)
async def set_extra_headers(call: Call, headers: Headers) -> Params:
    """Add headers to every request of the tab, to whichever site. {} removes them."""
    await call.tab.override("Network.setExtraHTTPHeaders", {"headers": headers})
    return {"headers": masked(headers, False)}
