import json
import subprocess

import pytest

from tests.support.apps import ROOT, app_url
from tests.support.driver import failure
from tests.support.programs import django_admin

pytestmark = pytest.mark.shared_tab

PINNED = json.loads((ROOT / "package.json").read_text())["devDependencies"]
REACT_18 = ("--alias:react=react18", "--alias:react-dom=react-dom18")


async def detected(page):
    return (await page.detect_framework())["frameworks"]


@pytest.mark.parametrize(("flags", "version"), [((), PINNED["react-dom"]), (REACT_18, "18.3.1")])
async def test_react_and_redux(page, site, flags, version):
    await page.navigate(app_url(site, "store.jsx", flags=flags))
    assert await detected(page) == ["react", "redux"]
    assert await page.framework("react.get_version") == version
    assert await page.framework("react.get_root_count") == 1
    assert await page.framework("react.has_profiler") is False
    for count in (1, 2, 3):  # A node's own link to its fiber is stale after every second render.
        await page.click("button")
        state = await page.framework("react.get_state", "button")
        assert state == {"component": "Counter", "props": {"label": "Lamps"}, "state": [count]}
    assert await page.framework("redux.get_store_state") == {"cart": ["lamp"] * 3}
    (provider,) = await page.framework("react.get_tree")
    assert provider["children"][0]["children"][0]["name"] == "Counter"
    panel = (await page.framework("react.get_state", "h1"))["state"]
    assert panel["self"] == "[circular]"
    assert panel["loop"]["huge"][-1] == "[left out]"
    assert len(panel["loop"]["huge"]) <= 20_000


async def test_vue_alpine_and_jquery(page, site):
    await page.navigate(
        app_url(site, "libraries.js", "<div id=app></div><p x-data></p><p x-data></p>")
    )
    assert await detected(page) == ["vue", "alpine", "jquery"]
    for name, package in (("vue", "vue"), ("alpine", "alpinejs"), ("jquery", "jquery")):
        assert await page.framework(f"{name}.get_version") == PINNED[package]
    await page.click("button")
    state = await page.framework("vue.get_state", "button")
    assert state == {"component": "Counter", "props": {"label": "Lamps"}, "state": {"count": 1}}
    assert await page.framework("vue.get_app_count") == 1
    assert (await page.framework("vue.get_config"))["components"] == ["Counter"]
    assert await page.framework("alpine.get_store_keys") == ["cart"]
    assert await page.framework("alpine.get_component_count") == 2
    await failure(page.framework("vue.get_state", "p >> nth=0"), "action_error")


async def test_svelte(page, site):
    source = subprocess.check_output(["node", "tests/apps/compile-svelte.js"], cwd=ROOT)
    esbuild = ["node_modules/.bin/esbuild", "--bundle", "--minify", "--conditions=production"]
    script = site.add(
        subprocess.check_output(esbuild, input=source, cwd=ROOT),
        headers={"Content-Type": "text/javascript"},
    )
    await page.show(f"<body><script src={script}></script>")
    assert await detected(page) == ["svelte"]
    assert await page.framework("svelte.get_version") == "5"
    assert len((await page.framework("svelte.get_meta"))["scoped_classes"]) == 1


async def test_detection_is_cached_per_document_and_notices_a_late_start(page, site):
    await page.navigate(app_url(site, "store.jsx", "<div id=app>Start</div>") + "#late")
    assert await detected(page) == []
    await page.click("#app")
    assert await page.detect_framework("react") == {
        "frameworks": ["react", "redux"],
        "cached": False,
    }
    assert (await page.detect_framework("react"))["cached"]
    assert (
        "It uses: react, redux"
        in (await failure(page.framework("vue.get_version"), "unsupported")).message
    )
    await page.show(
        "<h1 id=Shopify class=svelte-like>React, Vue and /wp-content/</h1><p id=store></p><p id=Alpine></p>"
    )
    assert await page.detect_framework("react") == {"frameworks": [], "cached": False}


async def test_django(page, tmp_path):
    with django_admin(tmp_path) as url:
        await page.navigate(url)
        assert await detected(page) == ["django"]
        assert await page.framework("django.get_csrf") == await page.evaluate(
            "document.forms[0].csrfmiddlewaretoken.value"
        )


WORDPRESS = '<link rel="https://api.w.org/" href="/wp-json/"><link rel=stylesheet href="/wp-content/plugins/woocommerce/a.css">'
SHOPIFY = "<script>Shopify = {shop: 'lamps.myshopify.com', routes: {root: '/'}}</script>"


@pytest.mark.parametrize(
    ("html", "method", "value"),
    [
        (SHOPIFY, "shopify.get_cart", {"item_count": 2}),
        (
            SHOPIFY,
            "shopify.get_shop",
            {"shop": "lamps.myshopify.com"}
            | dict.fromkeys(["locale", "country", "currency", "theme"]),
        ),
        (WORDPRESS, "wordpress.get_plugins", ["woocommerce"]),
        (
            "<script>var woocommerce_params = {ajax_url: '/a'}</script>",
            "woocommerce.get_params",
            {"woocommerce_params": {"ajax_url": "/a"}},
        ),
        (f"<meta name=csrf-token content={'a1' * 20}>", "laravel.get_csrf", "a1" * 20),
        (
            '<script type=application/json data-drupal-selector=drupal-settings-json>{"user": {"uid": 0}}</script>',
            "drupal.get_settings",
            {"user": {"uid": 0}},
        ),
    ],
)
async def test_platforms_by_their_markers(page, site, html, method, value):
    site.add('{"item_count": 2}', "/cart.js", headers={"Content-Type": "application/json"})
    await page.show(html)
    assert await detected(page) == [method.partition(".")[0]]
    assert await page.framework(method) == value
