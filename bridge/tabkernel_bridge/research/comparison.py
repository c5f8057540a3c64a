"""The evidence about one page for each dimension of a comparison."""

from collections import Counter
from urllib.parse import urlsplit

from tabkernel_bridge.browser.tab import Tab
from tabkernel_bridge.chromium.connection import Params
from tabkernel_bridge.network.log import masked

_DELIVERY_HEADERS = (
    "server",
    "content-encoding",
    "cache-control",
    "via",
    "x-cache",
    "cf-cache-status",
)


def _site(url: str) -> str:
    host = urlsplit(url).hostname or ""
    labels = host.split(".")
    in_country_domain = len(labels) > 2 and len(labels[-1]) == 2 and len(labels[-2]) <= 3
    return host if labels[-1].isdigit() else ".".join(labels[-2 - in_country_domain :])


def _figures(audit: Params | None) -> Params | None:
    return audit and {k: v for k, v in audit.items() if k not in ("findings", "not_checked")}


def dimensions(
    tab: Tab, page: Params, frameworks: list[str] | None, tables: list[Params] | None
) -> Params:
    """A dimension whose evidence could not be had is None."""
    requests = tab.network.of_page()
    foreign = [each for each in requests if _site(each.url) != _site(tab.url)]
    failed = [each for each in requests if each.error or each.response.get("status", 0) >= 400]
    logged = [each.entry for each in tab.console.entries]
    errors = [each["text"][:200] for each in logged if each["level"] == "error"]
    response = tab.network.document.response if tab.network.document else {}
    headers = masked(response.get("headers", {}), False)
    performance, security, meta = page["performance"], page["security"], page["meta"]
    return {
        "framework": None if frameworks is None else {"frameworks": frameworks},
        "performance": performance and performance["web_vitals"] | performance["timing"],
        "security": security
        and {
            "state": security["state"],
            "https": security["https"],
            "headers": [name for name, value in security["headers"].items() if value],
            "mixed_content": len(security["mixed_content"]),
        },
        "seo": meta,
        "accessibility": _figures(page["accessibility"]),
        "error-surface": {
            "console_errors": len(errors),
            "failed_requests": sum(not each.url.endswith("/favicon.ico") for each in failed),
            "first_errors": errors[:3],
        },
        "third-party-load": {
            "requests": len(foreign),
            "bytes": sum(each.size for each in foreign),
            "hosts": sorted({urlsplit(each.url).hostname or "" for each in foreign}),
        },
        "architecture": page["capture"]
        and page["capture"]["counts"]
        | {"requests": dict(Counter(e.type.lower() for e in requests))},
        "content-delivery": {
            "protocol": response.get("protocol"),
            "bytes": sum(each.size for each in requests),
            **{
                name.replace("-", "_"): headers[name]
                for name in _DELIVERY_HEADERS
                if name in headers
            },
        },
        "mobile-readiness": _figures(page["mobile_readiness"]),
        "data-structure": None
        if tables is None
        else {
            "tables": len(tables),
            "rows": sum(each["row_count"] for each in tables),
            "structured_data_types": meta and meta["structured_data_types"],
        },
    }
