"""Which frameworks a page uses, and what they hold."""

from typing import Any

from tabkernel_bridge import scripts
from tabkernel_bridge.browser.frames import Frame, Moved, exception_text
from tabkernel_bridge.calls.call import Call
from tabkernel_bridge.chromium.connection import Params
from tabkernel_bridge.core.errors import BrowserError
from tabkernel_bridge.core.registry import Target, command, one_of
from tabkernel_bridge.page.asking import element_for
from tabkernel_bridge.page.locate import keep_trying

# What each `smart.<namespace>.<method>()` returns.
NAMESPACES = {
    "react": {
        "get_version": "the version of react-dom",
        "get_root_count": "the number of roots",
        "has_profiler": "whether it is a build that can profile",
        "get_tree": "the components as nested `name`, `key` and `children`",
        "get_state": "the `component` that rendered an element, its `props` and its `state`",
    },
    "vue": {
        "get_version": "the version",
        "get_app_count": "the number of apps",
        "get_config": "the first app's global properties, components and directives",
        "get_state": "the `component` that rendered an element, its `props` and its `state`",
    },
    "angular": {
        "get_version": "the version",
        "get_root_count": "the number of roots",
        "get_state": "the root's or an element's `component`, its `props` and its `state`",
    },
    "svelte": {"get_version": "the major version", "get_meta": "versions and scoped classes"},
    "redux": {"get_store_state": "the state of the store"},
    "alpine": {
        "get_version": "the version",
        "get_store_keys": "the names of the stores",
        "get_component_count": "the number of components",
    },
    "nextjs": {
        "get_data": "the page's props, or with the app router its `flight` text",
        "get_router": "the router's `kind`, `route` and `query`, and the `version`",
        "get_ssr_mode": "ssr, ssg, static or rsc",
        "get_route_manifest": "the routes of the pages router",
    },
    "nuxt": {
        "get_data": "the fetched data",
        "get_config": "the public runtime config",
        "is_ssr": "whether the server rendered the page",
    },
    "remix": {"get_context": "the context", "get_route_data": "the loaders' data by route"},
    "gatsby": {"get_data": "the version and build", "get_page_data": "the page's data and context"},
    "shopify": {"get_shop": "the shop, locale, currency and theme", "get_cart": "the cart"},
    "wordpress": {
        "is_wp": "True",
        "get_rest_url": "the address of the REST API",
        "get_plugins": "the plugins that have files in the page",
    },
    "woocommerce": {"get_params": "the parameters of its scripts"},
    "laravel": {"get_csrf": "the CSRF token"},
    "django": {"get_csrf": "the CSRF token"},
    "drupal": {"get_settings": "the settings"},
    "jquery": {"get_version": "the version"},
}
_HELD = {"objectGroup": "frameworks"}


async def _in_page(frame: Frame, function: str, arguments: list[Params]) -> Any:
    if not frame.page_context:
        raise Moved
    source = scripts.bundle("frameworks/index.js")
    request = {
        "functionDeclaration": (
            f"function () {{ 'use strict'; {source} return {function}(...arguments); }}"
        ),
        "arguments": arguments,
        "uniqueContextId": frame.page_context,
        "awaitPromise": True,
        "returnByValue": True,
    }
    answer = await frame.current().send("Runtime.callFunctionOn", request)
    if "exceptionDetails" in answer:
        message = f"The page's data could not be read: {exception_text(answer['exceptionDetails'])}"
        raise BrowserError("script_error", message, "Read it with smart.evaluate.")
    return answer["result"]["value"]


@command(
    "detect_framework",
    smart="detect_framework",
    effect="none",
    keywords="react vue angular technology stack built library cms which",
    example='smart.detect_framework()["frameworks"]',
)
async def detect_framework(call: Call, wanted: str | None = None) -> Params:
    """List the page's `frameworks`. Each is then a namespace, as in `smart.react.get_version()`.

    What was found is kept for the document. If `wanted` is among it, the answer is `cached`;
    otherwise the page is asked about the rest, so a framework that starts late is noticed.
    """

    async def attempt() -> Params:
        document = call.tab.scope.current()
        cached = wanted in document.frameworks
        if not cached:
            unknown = [name for name in NAMESPACES if name not in document.frameworks]
            found = await _in_page(call.tab.scope, "detect", [{"value": unknown}])
            document.frameworks = [n for n in NAMESPACES if n in found or n in document.frameworks]
        return {"frameworks": list(document.frameworks), "cached": cached}

    return await keep_trying(call, attempt)


async def _every_map(frame: Frame) -> Params:
    document, where = frame.current(), {"uniqueContextId": frame.page_context}
    prototype = await document.send(
        "Runtime.evaluate", {"expression": "Map.prototype"} | where | _HELD
    )
    wanted = {"prototypeObjectId": prototype["result"]["objectId"]}
    found = await document.send("Runtime.queryObjects", wanted | _HELD)
    return {"objectId": found["objects"]["objectId"]}


@command(
    "query_framework",
    verbatim=True,
    reads=True,
    timeout=15_000,
    keywords="component props state store version",
    example="""
        if hasattr(smart, "react"):
            bridge.send("query_framework", framework="react", method="get_state", selector="h1")
    """,
)
async def query_framework(
    call: Call, framework: str, method: str, target: Target | None = None
) -> Any:
    """Do what `smart.<framework>.<method>(target)` does. Large and circular values are cut."""
    framework = one_of("framework", framework, NAMESPACES)
    method = one_of(f"method of {framework}", method, NAMESPACES[framework])
    present = (await detect_framework(call, framework))["frameworks"]
    if framework not in present:
        message = f"The page does not use {framework}. It uses: {', '.join(present) or 'none'}."
        raise BrowserError("unsupported", message, "Use one that it has, or smart.evaluate.")
    if method == "get_state" and target is None and framework != "angular":
        message = "get_state needs an element."
        raise BrowserError("invalid_argument", message, 'Write get_state("#cart").')
    frame = call.tab.scope
    arguments: list[Params] = [{"value": framework}, {"value": method}, {"value": None}]
    try:
        if target is not None:
            element = await element_for(call, target)
            frame, node = element.frame, {"backendNodeId": await element.backend_node_id()}
            found = await element.document.send("DOM.resolveNode", node | _HELD)
            arguments[2] = {"objectId": found["object"]["objectId"]}
        if (framework, method) == ("angular", "get_state"):
            arguments.append(await _every_map(frame))
        answer = await _in_page(frame, "query", arguments)
    finally:
        frame.session.post("Runtime.releaseObjectGroup", _HELD)
    if "unavailable" in answer:
        raise BrowserError("action_error", answer["unavailable"], "Try another element or method.")
    return answer["value"]
