"""Certificates and security headers."""

from datetime import UTC, datetime

from tabkernel_bridge.calls.call import Call
from tabkernel_bridge.chromium.connection import Params
from tabkernel_bridge.core.registry import command
from tabkernel_bridge.network.log import masked
from tabkernel_bridge.page.asking import ask_page

_SECURITY_HEADERS = (
    "strict-transport-security",
    "content-security-policy",
    "x-frame-options",
    "x-content-type-options",
    "referrer-policy",
    "permissions-policy",
)


@command(
    "get_security_state",
    effect="none",
    keywords="https tls ssl certificate secure headers csp mixed content",
    example='bridge.send("get_security_state")',
)
async def get_security_state(call: Call) -> Params:
    """Return the page's `state`, `certificate`, security `headers` and `mixed_content`."""
    log = call.tab.network
    response = log.document.response if log.document else {}
    headers, details = masked(response.get("headers", {}), False), response.get("securityDetails")
    return {
        "url": call.tab.url,
        "state": response.get("securityState", "unknown"),
        "https": call.tab.url.startswith("https:"),
        "secure_context": await ask_page(call, lambda agent: agent.isSecureContext()),
        "certificate": details
        and {
            "subject": details["subjectName"],
            "issuer": details["issuer"],
            "valid_to": datetime.fromtimestamp(details["validTo"], UTC).isoformat(),
            "protocol": details["protocol"],
            "cipher": details["cipher"],
        },
        "headers": {name: headers.get(name) for name in _SECURITY_HEADERS},
        "mixed_content": [
            each.url
            for each in log.of_page()
            if each.request.get("mixedContentType", "none") != "none"
        ],
    }


@command(
    "ignore_certificate_errors",
    recorded=True,
    requires="certificates",
    keywords="self signed https tls ssl insecure expired untrusted",
    example='bridge.send("ignore_certificate_errors", ignore=False)',
)
async def ignore_certificate_errors(call: Call, ignore: bool = True) -> Params:
    """Have this tab accept certificates that the machine does not trust, or stop doing so."""
    await call.tab.override("Security.setIgnoreCertificateErrors", {"ignore": ignore})
    return {"ignore": ignore}
