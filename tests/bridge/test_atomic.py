import resource
import signal
import stat

import pytest

from tabkernel_bridge.core.atomic import write_atomically
from tests.support.driver import failure


@pytest.fixture
def small_disk():
    """Call it, and a write past 1 MB fails."""
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    handler = signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    yield lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 20, before[1]))
    resource.setrlimit(resource.RLIMIT_FSIZE, before)
    signal.signal(signal.SIGXFSZ, handler)


@pytest.mark.parametrize("name", ["rows.csv", "rows.json"])
async def test_a_failed_write_keeps_the_old_file_and_names_the_cause(page, small_disk, name):
    await page.show("<table><tr><th>A" + f"<tr><td>{'x ' * 2000}" * 300)
    (folder := page.workspace / f"full-{name}").mkdir()
    (folder / name).write_text("old")
    small_disk()
    error = await failure(page.extract_table("table", path=str(folder / name)), "action_error")
    assert (name in error.message, "disk space" in error.suggestion) == (True, True)
    assert [(each.name, each.read_text()) for each in folder.iterdir()] == [(name, "old")]


def test_a_replaced_file_keeps_its_permissions_unless_it_is_private(tmp_path):
    (file := tmp_path / "file").touch(0o640)
    write_atomically(file, b"new")
    assert (file.read_bytes(), stat.S_IMODE(file.stat().st_mode)) == (b"new", 0o640)
    write_atomically(file, b"newer", private=True)
    assert stat.S_IMODE(file.stat().st_mode) == 0o600
