import asyncio

import pytest

from tests.support.display import needs_display, screen
from tests.support.driver import failure, own_browser
from tests.support.programs import django_admin
from tests.support.servers import until

ARTICLE = "<p>" + "Plenty of words that a reader came here for. " * 60
FORM = "<form><input name=user><input type=password><button>Sign in</button></form>"


@pytest.mark.parametrize(
    ("path", "status", "html", "kind"),
    [
        ("/login", 200, FORM, "login"),
        ("/orders", 401, FORM, "login"),
        ("/signin", 200, "<h1>Sign in</h1><form><input type=email></form>", "login"),
        (None, 403, "<title>Just a moment...</title><p>Checking your browser", "bot_check"),
        (None, 200, "<div class=g-recaptcha style=height:70px></div>", "bot_check"),
        (None, 403, "<h1>Forbidden</h1>", "blocked"),
        (None, 200, "<h1>Access denied</h1>", "blocked"),
        (None, 200, "<div id=root></div>", "empty"),
        (None, 404, "<h1>Not found</h1>", None),
        (None, 200, "<div class=spinner style=height:20px></div>", None),
        (None, 200, f"<header style=float:right>{FORM}</header><h1>News</h1>", None),
        (None, 200, f"<div style=float:right>{FORM}</div>{ARTICLE}", None),
        (None, 200, f"<h1>Why access is denied, and are you a robot?</h1>{ARTICLE}", None),
        (
            None,
            200,
            "<form><input><textarea></textarea><div class=g-recaptcha style=height:70px></div></form>",
            None,
        ),
    ],
)
async def test_walls_and_pages_that_only_look_like_one(page, path, status, html, kind):
    wall = (await page.show(html, path=path, status=status))["wall"]
    assert (wall and wall["kind"]) == kind
    assert not wall or (wall["reason"] and wall["suggestion"])


async def test_the_wall_of_a_real_app_and_logging_in_past_it(page, tmp_path):
    with django_admin(tmp_path) as url:
        assert (await page.navigate(url))["wall"]["kind"] == "login"
        assert (
            "correct username"
            in (await failure(page.login("admin", "wrong-horse"), "action_error")).message
        )
        await page.login("admin", "correct-horse")
        assert (await page.navigate(url))["wall"] is None


@pytest.mark.parametrize("busy", ["class=skeleton", "aria-busy=true", "class=spinner-border"])
async def test_wait_loaded(page, site, busy):
    url = site.add(
        f"<p id=p {busy}>…</p><script>setTimeout(() => p.outerHTML = 'Ready', 900)</script>"
    )
    await page.navigate(url, wait_loaded=True)
    assert await page.read() == "Ready"


async def test_a_checkpoint_without_a_display(page, monkeypatch):
    monkeypatch.delenv("DISPLAY", raising=False)
    monkeypatch.delenv("WAYLAND_DISPLAY", raising=False)
    assert "tabkernel serve" in (await failure(page.checkpoint(), "no_display")).suggestion


@needs_display
@pytest.mark.parametrize(
    ("condition", "reason"),
    [
        ({"url": "/home"}, "url"),
        ({"selector": "text=Welcome"}, "selector"),
        ({"cookie": "auth"}, "cookie"),
        ({}, "wall_gone"),
    ],
)
async def test_a_person_logs_in_at_a_checkpoint(site, tmp_path, monkeypatch, condition, reason):
    drawn = (
        "<script>requestAnimationFrame(() => requestAnimationFrame(() => fetch('/drawn')))</script>"
    )
    url = site.add(
        f"<form action=/home><input type=password style='position: fixed; inset: 0; width: 100%; height: 100%'>Sign in</form>{drawn}",
        "/login",
    )
    site.add("<h1>Welcome</h1>", "/home", headers={"Set-Cookie": "auth=1"})
    with screen() as person:
        monkeypatch.setenv("DISPLAY", person.name)
        async with own_browser(tmp_path, site) as page:
            notes = page.remarks.notes
            await page.navigate(url)
            await page.evaluate("document.cookie = 'earlier=1'; localStorage.kept = 'yes'")
            await until(lambda: any(path == "/drawn" for _, path, _ in site.requests))
            site.requests.clear()
            with pytest.raises(TimeoutError):  # As when its cell runs out of time.
                await asyncio.wait_for(page.checkpoint(**condition), 0.3)
            await until(lambda: any(path == "/drawn" for _, path, _ in site.requests))
            assert (await page.checkpoint(timeout=1000))["status"] == "waiting"
            person.click(600, 500)
            person.do("key", "x", "Return")
            done = await page.checkpoint()
            assert (done["status"], done["reason"], done["restarted"]) == ("done", reason, True)
            assert any("unsaved form input" in note for note in notes)
            await page.wait_for("text=Welcome")
            assert await page.evaluate("[document.cookie, localStorage.kept]") == [
                "earlier=1; auth=1",
                "yes",
            ]
