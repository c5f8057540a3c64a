"""The same rows, `data`, as real grid libraries draw them in `#grid`."""

from tests.support.apps import app_url, with_libraries

_PAGE = """<h1>Orders</h1><div id=grid style='width: 700px; height: 400px'></div><script>
    var names = ['Order', 'Rank', ...Array.from({length: 8}, (_, n) => `Week${n + 1}`)];
    var data = Array.from({length: COUNT}, (_, n) => Object.fromEntries(names.map((name, at) =>
        [name, at ? at > 1 ? `${n}/${at}` : `${n * 37 % 1000}` : `N-${n}`])))</script>"""
_SCRIPTED = {
    "ag-grid": (
        """api = agGrid.createGrid(grid, {rowData: data,
            columnDefs: names.map((field, at) => ({field, headerName: field, pinned: !at}))})""",
        "ag-grid-community/dist/ag-grid-community.min.js",
    ),
    "ag-grid-lazy": (
        """api = agGrid.createGrid(grid, {rowModelType: 'infinite', cacheBlockSize: 40,
            columnDefs: names.map((field) => ({field, headerName: field})),
            datasource: {getRows: ({startRow, endRow, successCallback}) => fetch('/api?delay=150')
                .then(() => successCallback(data.slice(startRow, endRow), endRow >= data.length ? data.length : -1))}})""",
        "ag-grid-community/dist/ag-grid-community.min.js",
    ),
    "handsontable": (
        """api = new Handsontable(grid, {data, colHeaders: names, colWidths: 150, width: 700, height: 400,
            fixedColumnsStart: 1, fixedRowsTop: 1, licenseKey: 'non-commercial-and-evaluation'})""",
        "handsontable/dist/handsontable.full.min.js",
    ),
    "tabulator": (
        """api = new Tabulator(grid, {data, height: 400,
            columns: names.map((field, at) => ({field, title: field, width: 150, frozen: !at}))})""",
        "tabulator-tables/dist/css/tabulator.min.css",
        "tabulator-tables/dist/js/tabulator.min.js",
    ),
    "tabulator-paged": (
        "api = new Tabulator(grid, {data, autoColumns: true, pagination: true, paginationSize: 25})",
        "tabulator-tables/dist/css/tabulator.min.css",
        "tabulator-tables/dist/js/tabulator.min.js",
    ),
    "canvas-datagrid": (
        "api = canvasDatagrid({parentNode: grid, data}); api.style.height = api.style.width = '100%'",
        "canvas-datagrid/dist/canvas-datagrid.js",
    ),
}


def grid_url(site, library, count=100):
    html = _PAGE.replace("COUNT", str(count))
    if library not in _SCRIPTED:
        return f"{app_url(site, 'grids.jsx', html)}#{library}"
    script, *files = _SCRIPTED[library]
    return with_libraries(site, f"{html}<script>{script}</script>", *files)
