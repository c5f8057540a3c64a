"""Exports, Markdown and audits, held against the apps' own data and against axe-core."""

import subprocess
import sys

import pytest

from tests.real_apps import packages
from tests.real_apps.exports import EXPORTS, export_cell, export_task
from tests.real_apps.instance import started
from tests.real_apps.test_tasks import cells_of
from tests.support.apps import ROOT
from tests.support.axe import compare_with_axe
from tests.support.markdown import changed_text, rendered
from tests.support.programs import serving
from tests.support.servers import environment, mcp_client, text_of

pytestmark = [pytest.mark.heavy, pytest.mark.timeout(1800)]

WIKITEXT = """== Sizes ==
A litre is 10<sup>3</sup> cm<sup>3</sup> of H<sub>2</sub>O, in a <nowiki><div></nowiki> or a [[Old Harbour|harbour]].
{| class="wikitable"
! Sign !! Meaning
|-
| <nowiki>a|b</nowiki> || ''either'' *one*
|}
# First
#* Nested
; Term : Its meaning
 indented_code <nowiki><b></nowiki>
"""


@pytest.mark.parametrize("name", EXPORTS)
async def test_one_call_exports_a_list(name, tmp_path):
    with started(name, tmp_path / "workspace") as app:
        login = f"URL, USER, PASSWORD = {(app.url, app.user, app.password)!r}"
        is_whole = "assert found['pages'] > 1 and found['stopped'] == 'last_page', found"
        async with mcp_client(environment(tmp_path / "home", workspace=app.workspace)) as client:
            for code in login, cells_of(name).get("_start", "pass"), export_cell(name), is_whole:
                result = await client.call_tool("execute", {"code": code, "timeout_ms": 180_000})
                assert not result.is_error, text_of(result)
        assert export_task(name).failure(app) is None


async def agrees_with_axe(page):
    agreed, missed, invented = await compare_with_axe(page)
    print(f"{len(agreed)} faults agreed, {len(missed)} missed and {len(invented)} not axe's")
    assert (missed, invented) == ([], [])


async def test_mediawiki(page, tmp_path):
    with started("mediawiki", tmp_path) as app:
        app.run("php", "www/maintenance/edit.php", "Sizes", input=WIKITEXT)
        await page.navigate(f"{app.url}?title=Sizes")
        markdown, changes = await changed_text(page, "#mw-content-text")
        assert changes == set()
        assert "10<sup>3</sup>" in markdown and rendered(markdown).td.text == "a|b"
        await agrees_with_axe(page)


@pytest.mark.parametrize("theme", ["mkdocs", "material"])
async def test_mkdocs(page, tmp_path, theme):
    """Built from this project's own manual."""
    mkdocs = packages.pypi("mkdocs", "mkdocs==1.6.1", "mkdocs-material==9.6.14") / "bin/mkdocs"
    (tmp_path / "mkdocs.yml").write_text(
        f"site_name: Manual\ndocs_dir: {ROOT}/docs\n"
        f"theme: {{name: {theme}, font: false, highlightjs: false, features: [content.code.copy]}}\n"
        "markdown_extensions: [{toc: {permalink: true}}, pymdownx.superfences, {pymdownx.highlight: {pygments_lang_class: true, linenums: true}}]"
    )
    subprocess.run([mkdocs, "build", "-q"], cwd=tmp_path, check=True)
    server = sys.executable, "-m", "http.server", "-b", "127.0.0.1", "{port}"
    with serving(*server, cwd=tmp_path / "site") as origin:
        await page.navigate(f"{origin}/scraping/")
        markdown, changes = await changed_text(page, "article, [role=main]")
        assert {(lost.strip("¶0123456789"), added) for lost, added in changes} <= {("", "")}
        assert '```python\nsmart.navigate("https://shop.example")\n' in markdown
        await agrees_with_axe(page)


@pytest.mark.parametrize(
    ("name", "path"), [("gitea", "sam/shop/issues"), ("adminer", ""), ("nicegui", "")]
)
async def test_the_audit(page, tmp_path, name, path):
    with started(name, tmp_path) as app:
        await page.navigate(app.url + path)
        await agrees_with_axe(page)
