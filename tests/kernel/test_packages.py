"""pandas, numpy, openpyxl and matplotlib inside the OS sandbox."""

import io
import sys
from functools import partial

import pytest
from PIL import Image

from tabkernel import CellError, Session, SessionError
from tabkernel.session.jupyter.html import as_html
from tests.sandbox.test_confinement import Unconfined
from tests.support.cells import Cells, RecordingHost

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the OS sandbox of Linux")
FRAME = "import pandas as pd\nframe = pd.DataFrame({'item': ['<b>', 'Zoë'], 'price': [5, 7]})"


@pytest.fixture(scope="module")
def session(tmp_path_factory):
    home, names = tmp_path_factory.mktemp("home"), ["pandas", "numpy", "matplotlib", "openpyxl"]
    with Session(home=home, packages=names) as started:
        started.execute(FRAME)
        yield started


def test_a_frame_goes_through_a_workbook_and_outlives_a_killed_cell(session):
    session.execute("import numpy as np\nframe.to_excel('a.xlsx', index=False)")
    with pytest.raises(CellError, match="as they were before"):
        session.execute("sum(range(10**12))", timeout_ms=500)
    code = "pd.read_excel('a.xlsx').query('price > 5'), np.linalg.inv(np.eye(2) * 2)[0], frame.price.sum()"
    assert session.execute(code).value == [[{"item": "Zoë", "price": 7}], [0.5, 0], 12]
    grouped = session.execute(
        "(frame.groupby('item').sum() * 1e-12).tail(1), frame.item.value_counts()"
    )
    assert grouped.value == [[{"item": "Zoë", "price": 7e-12}], {"<b>": 1, "Zoë": 1}]


@pytest.mark.parametrize("ending", ["", "; plt.show()", "; None"])
def test_a_figure_is_shown_once(session, ending):
    code = f"import matplotlib.pyplot as plt\nframe.plot.bar(color='red'){ending}"
    (image,) = session.execute(code).images
    colours = Image.open(io.BytesIO(bytes(image))).convert("RGB").getcolors(10**6)
    assert [colour for _, colour in sorted(colours)[-2:]] == [(255, 0, 0), (255, 255, 255)]
    assert session.execute("1").images == []


def test_the_os_sandbox_holds_for_what_a_package_reaches(session, tmp_path):
    (canary := tmp_path / "canary.csv").write_text("a\n1")
    for code in (f"pd.read_csv({str(canary)!r})", "pd.io.common.os.execv('/bin/true', ['true'])"):
        with pytest.raises(CellError, match="PermissionError"):
            session.execute(code)


async def test_a_notebook_gets_a_table(tmp_path, monkeypatch):
    monkeypatch.setattr(
        "tests.support.cells.RecordingHost", partial(RecordingHost, data_wanted="sample")
    )
    with Cells(tmp_path, packages=("pandas",)) as cells:
        html = as_html((await cells.run(f"{FRAME}\nframe")).value.data)
    assert "&lt;b&gt;" in html and "2 rows" in html


async def test_it_is_off_by_default_and_refused_without_the_whole_sandbox(cells, tmp_path):
    assert "setting packages" in (await cells.failure("import pandas")).message
    with Cells(tmp_path / "other", Unconfined, required=True, packages=("pandas",)) as unconfined:
        assert "--packages" in (await unconfined.failure("1")).message
    with (
        Session(home=tmp_path, packages="pandsa") as misspelt,
        pytest.raises(SessionError, match="cannot import"),
    ):
        misspelt.execute("1")
