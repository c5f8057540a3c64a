"""Making a tab look like another device, place or preference. Each lasts as long as the tab."""

import asyncio
import zoneinfo
from typing import Annotated, Literal

from pydantic import Field

from tabkernel_bridge.calls.call import Call
from tabkernel_bridge.chromium.connection import CdpError, Params
from tabkernel_bridge.core.errors import BrowserError, closest
from tabkernel_bridge.core.registry import command, one_of
from tabkernel_bridge.page.asking import ask_page

Side = Annotated[int, Field(ge=1, le=10_000)]

_APPLE = (
    "Mozilla/5.0 ({} 17_5 like Mac OS X) AppleWebKit/605.1.15 (KHTML, like Gecko) Version/17.5 "
    "Mobile/15E148 Safari/604.1"
)
_ANDROID = (
    "Mozilla/5.0 (Linux; Android 14; {}) AppleWebKit/537.36 (KHTML, like Gecko) {{chrome}} "
    "Mobile Safari/537.36"
)
_IPHONE, _IPAD = _APPLE.format("iPhone; CPU iPhone OS"), _APPLE.format("iPad; CPU OS")
_DEVICES: dict[str, tuple[int, int, float, str | None]] = {
    "iPhone 14": (390, 844, 3, _IPHONE),
    "iPhone 14 Pro Max": (430, 932, 3, _IPHONE),
    "iPhone SE": (375, 667, 2, _IPHONE),
    "iPad Pro 11": (834, 1194, 2, _IPAD),
    "iPad Mini": (768, 1024, 2, _IPAD),
    "Pixel 7": (412, 915, 2.625, _ANDROID.format("Pixel 7")),
    "Galaxy S24": (360, 780, 3, _ANDROID.format("SM-S921B")),
    "Desktop 1920x1080": (1920, 1080, 1, None),
    "Desktop 1440x900": (1440, 900, 1, None),
    "Desktop 1366x768": (1366, 768, 1, None),
}


@command(
    "set_viewport",
    recorded=True,
    keywords="resize window bigger smaller size screen width height responsive",
    example='bridge.send("set_viewport", width=800, height=600)',
)
async def set_viewport(
    call: Call,
    width: Side,
    height: Side,
    device_scale_factor: Annotated[float, Field(gt=0, le=5)] = 1,
    mobile: bool = False,
) -> Params:
    """Give the tab this size in CSS pixels. `mobile` adds touch and a phone's way of zooming."""
    size = {"width": width, "height": height}
    metrics = size | {"deviceScaleFactor": device_scale_factor, "mobile": mobile}
    await call.tab.override("Emulation.setDeviceMetricsOverride", metrics, in_frames=False)
    await call.tab.override("Emulation.setTouchEmulationEnabled", {"enabled": mobile})
    await ask_page(call, lambda agent: agent.nextFrames())
    return size | {"device_scale_factor": device_scale_factor, "mobile": mobile}


async def _identify(call: Call, **fields: str) -> None:
    method = "Emulation.setUserAgentOverride"
    before, _ = call.tab.overrides.get(method, ({"userAgent": ""}, True))
    await call.tab.override(method, before | fields)


@command(
    "set_user_agent",
    recorded=True,
    keywords="ua identify browser name header",
    example='bridge.send("set_user_agent", user_agent="MyCrawler/1.0")',
)
async def set_user_agent(
    call: Call, user_agent: Annotated[str, Field(pattern=r"^[ -~]*$")]
) -> Params:
    """Send this User-Agent, and show it to scripts. "" brings the browser's own back."""
    await _identify(call, userAgent=user_agent)
    return {"user_agent": user_agent or call.browser.user_agent}


@command(
    "emulate_device",
    recorded=True,
    keywords="mobile phone tablet iphone ipad android pixel responsive view",
    example='bridge.send("emulate_device", device="iPhone 14")',
)
async def emulate_device(call: Call, device: str) -> Params:
    """Take a device's size, pixel ratio, touch and User-Agent. A wrong name lists the devices.

    It lasts for this tab. A new tab is as usual.
    """
    device = one_of("device", f"Desktop {device}" if device[:1].isdigit() else device, _DEVICES)
    width, height, scale, agent = _DEVICES[device]
    chrome = f"Chrome/{call.browser.version.partition('/')[2]}"
    identity = await set_user_agent(call, (agent or "").format(chrome=chrome))
    return (
        {"device": device} | await set_viewport(call, width, height, scale, bool(agent)) | identity
    )


@command(
    "set_geolocation",
    recorded=True,
    keywords="gps location position coordinates place fake",
    example='bridge.send("set_geolocation", latitude=59.91, longitude=10.75)',
)
async def set_geolocation(
    call: Call,
    latitude: Annotated[float, Field(ge=-90, le=90)],
    longitude: Annotated[float, Field(ge=-180, le=180)],
    accuracy: Annotated[float, Field(ge=0)] = 10,
) -> Params:
    """Report this position to the page, and allow it to ask."""
    position = {"latitude": latitude, "longitude": longitude, "accuracy": accuracy}
    await call.tab.override("Emulation.setGeolocationOverride", position)
    if "permissions" not in call.browser.lacks:
        await call.browser.set_permission(call.tab, "geolocation", True)
    else:
        call.tab.warn("The page gets this position only once the user has allowed it to ask.")
    return position


async def _override_name(call: Call, method: str, params: Params, remedy: str) -> None:
    try:
        await call.tab.override(method, params)
    except CdpError as error:
        raise BrowserError("invalid_argument", f"The browser says: {error}.", remedy) from None


@command(
    "set_timezone",
    recorded=True,
    keywords="time zone clock offset",
    example='bridge.send("set_timezone", timezone="Asia/Tokyo")',
)
async def set_timezone(call: Call, timezone: str) -> Params:
    """Have the page's dates use this IANA time zone."""
    remedy = "Pass an IANA name, such as Europe/Oslo, America/New_York or UTC."
    if timezone not in (known := await asyncio.to_thread(zoneinfo.available_timezones)):
        nearest = closest(timezone, known)
        message = f"There is no time zone {timezone[:60]!r}."
        raise BrowserError(
            "invalid_argument", message, f"Did you mean {nearest}?" if nearest else remedy
        )
    await _override_name(call, "Emulation.setTimezoneOverride", {"timezoneId": timezone}, remedy)
    return {"timezone": timezone}


@command(
    "set_locale",
    recorded=True,
    keywords="language country region translation accept",
    example='bridge.send("set_locale", locale="de-DE")',
)
async def set_locale(
    call: Call, locale: Annotated[str, Field(pattern=r"^[A-Za-z]{2,3}([-_][A-Za-z0-9]{2,8})*$")]
) -> Params:
    """Set the language that the tab asks sites for, and the one in which it formats values."""
    locale = locale.replace("_", "-")
    remedy = "Pass a language tag, such as en-GB or de-DE."
    await _override_name(call, "Emulation.setLocaleOverride", {"locale": locale}, remedy)
    await _identify(call, acceptLanguage=locale)
    return {"locale": locale}


@command(
    "emulate_media",
    recorded=True,
    keywords="dark mode light theme colour scheme print stylesheet animations high contrast",
    example='bridge.send("emulate_media", color_scheme="dark")',
)
async def emulate_media(
    call: Call,
    color_scheme: Literal["light", "dark", "no-preference"] | None = None,
    media: Literal["screen", "print"] | None = None,
    reduced_motion: Literal["reduce", "no-preference"] | bool | None = None,
    forced_colors: Literal["active", "none"] | bool | None = None,
) -> Params:
    """Set the preferred colour scheme, the media type, reduced motion and forced colours.

    What is left out is as it really is.
    """
    if isinstance(reduced_motion, bool):
        reduced_motion = "reduce" if reduced_motion else "no-preference"
    if isinstance(forced_colors, bool):
        forced_colors = "active" if forced_colors else "none"
    wanted = {
        "prefers-color-scheme": color_scheme,
        "prefers-reduced-motion": reduced_motion,
        "forced-colors": forced_colors,
    }
    features = [{"name": name, "value": value or ""} for name, value in wanted.items()]
    await call.tab.override(
        "Emulation.setEmulatedMedia", {"media": media or "", "features": features}
    )
    await ask_page(call, lambda agent: agent.nextFrames())
    preferences = {"reduced_motion": reduced_motion, "forced_colors": forced_colors}
    return {"color_scheme": color_scheme, "media": media} | preferences
