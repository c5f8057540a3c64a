"""Files that a page makes or asks for by other ways than a link or a file input."""

from pathlib import Path

import pytest

from tests.support.driver import failure

PDF = "window.URL.createObjectURL(new Blob(['%PDF-1.4'], {type: 'application/pdf'}))"


def downloads(outcome):
    paths = [each["data"]["path"] for each in outcome["events"] if each["type"] == "download"]
    return [(Path(path).suffix, Path(path).read_text()) for path in paths]


@pytest.fixture
def note(page):
    (page.workspace / "note.txt").write_text("Hello")
    return "note.txt"


@pytest.mark.parametrize(
    "script",
    [
        "window.open(url).focus(); window.URL.revokeObjectURL(url)",
        "location = url",
        "this.href = url; this.target = '_blank'",
        "Object.assign(document.createElement('a'), {href: url, target: '_blank'}).click()",
        "const tab = window.open(); fetch('/api').then(() => tab.location = url)",
    ],
)
async def test_a_blob_pdf_is_downloaded_and_the_page_stays(page, script):
    shown = await page.show(f'<a onclick="const url = {PDF}; {script}">View</a>')
    outcome = await page.click("a")
    assert (downloads(outcome), outcome["url"]) == ([(".pdf", "%PDF-1.4")], shown["url"])


async def test_the_file_system_pickers(page, note):
    await page.show("""<button id=pick>Open</button><button id=save>Save</button><p id=out></p><script>
        pick.onclick = () => showOpenFilePicker().then(async ([handle]) => (await handle.getFile()).text(), (error) => error.name).then((text) => out.textContent = text);
        save.onclick = async () => { const file = await (await showSaveFilePicker({suggestedName: 'a.csv'})).createWritable();
            await file.write('a,'); await file.write(new Blob(['b'])); await file.close() }</script>""")
    assert (await page.file_upload("#pick", note))["warnings"] == []
    await page.wait_for("text=Hello")
    await page.click("#pick")
    await page.send("handle_file_chooser", cancel=True)
    assert await page.read("#out") == "AbortError"
    assert downloads(await page.click("#save")) == [(".csv", "a,b")]


async def test_a_drop_zone_without_an_input(page, note):
    await page.show("""<p ondragover='return false' ondrop='textContent = event.dataTransfer.files[0].name; return false'>Drop here</p>
        <h2 ondragover='return false'>Deaf</h2><h3>Nothing</h3>""")
    assert (await page.file_upload("p", note))["warnings"] == []
    assert await page.read("p") == note
    assert "no reaction" in (await page.file_upload("h2", note))["warnings"][0]
    await failure(page.file_upload("h3", note, timeout=200), "action_error")


@pytest.mark.parametrize(
    ("attributes", "words"),
    [
        ("accept='image/*, .pdf'", "does not fit"),
        ("onchange='value = ``'", "holds no file"),
        ("accept=text/* onchange='after(files[0].name); value = ``'", None),
    ],
)
async def test_an_upload_is_checked(page, note, attributes, words):
    await page.show(f"<input type=file {attributes}>")
    warnings = (await page.file_upload("input", note))["warnings"]
    assert [words in each for each in warnings] == ([True] if words else [])
