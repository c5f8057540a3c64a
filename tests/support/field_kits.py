"""Fields as real libraries draw them. Each is labelled "Field", and `held()` gives its value."""

import mimetypes

from tests.support.apps import ROOT, app_url

_OPTIONS = "<option>Chad<option>Equatorial Guinea<option>Guinea<option>Norway<option>Peru"
_LABEL = "<label for=f>Field</label>"
_ONE = f"{_LABEL}<select id=f style=width:300px>{_OPTIONS}</select><script>f.selectedIndex = 1; held = () => f.value</script>"
_SEVERAL = f"{_LABEL}<select id=f multiple style=width:400px>{_OPTIONS}</select><script>f.selectedIndex = 0; held = () => [...f.selectedOptions].map((o) => o.text)</script>"
_AREA = f"{_LABEL}<textarea id=f>old</textarea>"
_PANE = "<div id=f style='width:600px;height:200px'></div>"
_ROWS = "[{part: 'Bolt', count: '12'}, {part: 'Washer', count: '30'}]"
_PAIRS = ".map(({part, count}) => [part, count])"
_SELECT2 = "jquery/dist/jquery.min.js select2/dist/js/select2.min.js select2/dist/css/select2.css"
_TOM = "tom-select/dist/js/tom-select.complete.min.js tom-select/dist/css/tom-select.css"
_CHOICES = (
    "choices.js/public/assets/scripts/choices.min.js choices.js/public/assets/styles/choices.css"
)
_IONIC = "@ionic/core/dist/ionic/ionic.esm.js @ionic/core/css/ionic.bundle.css"
_SHOELACE = "@shoelace-style/shoelace/cdn/shoelace.js @shoelace-style/shoelace/cdn/themes/light.css"
_MONACO = "require.config({paths: {vs: '/npm/monaco-editor/min/vs'}}); require(['vs/editor/editor.main'], () => { const e = monaco.editor.create(f, {value: 'old = 1\\n'.repeat(300), language: 'python', ariaLabel: 'Field'}); held = () => e.getValue(); %s })"
_QUASAR = "vue/dist/vue.global.prod.js quasar/dist/quasar.prod.css"


def _quasar(widgets, value):
    names = _OPTIONS.split("<option>")[1:]
    markup = f"<div id=f style=width:400px>{widgets}</div><script src=/npm/quasar/dist/quasar.umd.prod.js></script>"
    script = f"const app = Vue.createApp({{data: () => ({{value: {value}, names: {names}}})}}).use(Quasar).mount('#f'); held = () => JSON.parse(JSON.stringify(app.value))"
    return _QUASAR, markup, script


def _quasar_select(attributes, value):
    select = f"<q-select label=Field name=land v-model=value :options=names {attributes}>"
    return _quasar(f"{select}</q-select>", value)


def _options(tag):
    names = _OPTIONS.split("<option>")[1:]
    return "".join(f"<{tag} value={name.replace(' ', '_')}>{name}</{tag}>" for name in names)


# By name: the files of npm packages, the markup and the script.
_PAGES = {
    "monaco": ("monaco-editor/min/vs/loader.js", _PANE, _MONACO % ""),
    "monaco, bundled": ("monaco-editor/min/vs/loader.js", _PANE, _MONACO % "window.monaco = null"),
    "codemirror 5": (
        "codemirror5/lib/codemirror.js codemirror5/addon/edit/closebrackets.js codemirror5/lib/codemirror.css",
        _AREA,
        "const e = CodeMirror.fromTextArea(f, {autoCloseBrackets: true}); held = () => e.getValue()",
    ),
    "ace": (
        "ace-builds/src-min/ace.js",
        f"<p>Field</p>{_PANE}",
        "const e = ace.edit(f, {mode: 'ace/mode/python'}); e.setValue('old'); held = () => e.getValue()",
    ),
    "tinymce": (
        "tinymce/tinymce.min.js",
        _AREA,
        "tinymce.init({target: f, license_key: 'gpl', promotion: false}); held = () => tinymce.get('f').getContent({format: 'text'}).replaceAll('\\n\\n', '\\n')",
    ),
    "trix": (
        "trix/dist/trix.umd.min.js trix/dist/trix.css",
        f"{_LABEL}<input id=v type=hidden value=old><trix-editor id=f input=v></trix-editor>",
        "held = () => `${f.editor.getDocument()}`.trimEnd()",
    ),
    "imask": (
        "imask/dist/imask.min.js",
        f"{_LABEL}<input id=f value=2025550188>",
        "const m = IMask(f, {mask: '(000) 000-0000', lazy: false}); held = () => m.unmaskedValue",
    ),
    "inputmask": (
        "inputmask/dist/inputmask.min.js",
        f"{_LABEL}<input id=f value=2025550188>",
        "Inputmask('999.999.9999').mask(f); held = () => f.inputmask.unmaskedvalue()",
    ),
    "select2 one": (_SELECT2, _ONE, "$(f).select2()"),
    "select2 several": (_SELECT2, _SEVERAL, "$(f).select2()"),
    "tom-select one": (_TOM, _ONE, "const list = f; new TomSelect(f); held = () => list.value"),
    "tom-select several": (_TOM, _SEVERAL, "new TomSelect(f, {plugins: ['remove_button']})"),
    "choices one": (_CHOICES, _ONE, "new Choices(f)"),
    "choices several": (_CHOICES, _SEVERAL, "new Choices(f, {removeItemButton: true})"),
    "quasar one": _quasar_select("", "'Equatorial Guinea'"),
    "quasar typed": _quasar_select("use-input hide-selected fill-input", "'Equatorial Guinea'"),
    "quasar several": _quasar_select("multiple use-chips", "['Chad']"),
    "quasar date": _quasar(
        "<q-input label=Field v-model=value><template #append><q-btn flat icon=edit_calendar><q-menu><q-date v-model=value mask=YYYY-MM-DD></q-date></q-menu></q-btn></template></q-input>",
        "'2031-03-03'",
    ),
    "ionic one": (
        _IONIC,
        f"<ion-app><ion-content><ion-select id=f label=Field value=Equatorial_Guinea>{_options('ion-select-option')}</ion-select><button>Next</button></ion-content></ion-app>",
        "held = () => f.value",
    ),
    "ionic text": (_IONIC, "<ion-input id=f label=Field></ion-input>", "held = () => f.value"),
    "ionic toggle": (_IONIC, "<ion-toggle id=f>Field</ion-toggle>", "held = () => f.checked"),
    "shoelace several": (
        _SHOELACE,
        f"<sl-select id=f label=Field multiple value=Chad>{_options('sl-option')}</sl-select>",
        "held = () => f.value",
    ),
    "shoelace text": (_SHOELACE, "<sl-input id=f label=Field></sl-input>", "held = () => f.value"),
    "shoelace toggle": (_SHOELACE, "<sl-switch id=f>Field</sl-switch>", "held = () => f.checked"),
    "nouislider": (
        "nouislider/dist/nouislider.min.js nouislider/dist/nouislider.css",
        "<div id=f style=margin:30px></div>",
        "noUiSlider.create(f, {start: 20, step: 5, range: {min: 0, max: 500}, handleAttributes: [{'aria-label': 'Field'}]}); held = () => f.noUiSlider.get(true)",
    ),
    "nouislider range": (
        "nouislider/dist/nouislider.min.js nouislider/dist/nouislider.css",
        "<div id=f style=margin:60px></div>",
        "noUiSlider.create(f, {start: [0, 500], step: 50, tooltips: true, range: {min: 0, max: 500}}); held = () => f.noUiSlider.get(true)",
    ),
    "flatpickr in a shadow root": (
        "flatpickr/dist/flatpickr.min.js",
        "<div id=f><template shadowrootmode=open><link rel=stylesheet href=/npm/flatpickr/dist/flatpickr.css><input aria-label=Field></template></div>",
        "const input = f.shadowRoot.lastChild; flatpickr(input, {static: true, ignoredFocusElements: [f]}); held = () => input.value",
    ),
    "choices from a script": (
        _CHOICES,
        "<div><div>Field</div><select id=f multiple></select></div>",
        "const c = new Choices(f, {removeItemButton: true, choices: ['Chad', 'Guinea', 'Peru'].map((value) => ({value, label: value}))}); held = () => c.getValue(true)",
    ),
    "ag-grid": (
        "ag-grid-community/dist/ag-grid-community.min.js",
        _PANE,
        f"const rowData = {_ROWS}; agGrid.createGrid(f, {{rowData, columnDefs: [{{field: 'part'}}, {{field: 'count'}}], defaultColDef: {{editable: (p) => p.data.part != 'Bolt'}}}}); held = () => rowData{_PAIRS}",
    ),
    "handsontable": (
        "handsontable/dist/handsontable.full.min.js",
        _PANE,
        f"const sheet = new Handsontable(f, {{data: {_ROWS}, colHeaders: true, licenseKey: 'non-commercial-and-evaluation'}}); held = () => sheet.getData()",
    ),
    "tabulator": (
        "tabulator-tables/dist/js/tabulator.min.js tabulator-tables/dist/css/tabulator.css",
        _PANE,
        f"const t = new Tabulator(f, {{data: {_ROWS}, columns: ['part', 'count'].map((field) => ({{field, title: field, editor: 'input'}}))}}); held = () => t.getData(){_PAIRS}",
    ),
}


class _Packages(dict):
    """A site's pages, and under /npm/ any file of a package, since some load their own parts."""

    def get(self, path, default=None):
        file = ROOT / "node_modules" / path.removeprefix("/npm/")
        if path in self or not (path.startswith("/npm/") and file.is_file()):
            return super().get(path, default)
        return (
            200,
            {"Content-Type": f"{mimetypes.guess_type(file)[0]}; charset=utf-8"},
            file.read_bytes(),
        )


def _tag(file):
    if file.endswith(".css"):
        return f"<link rel=stylesheet href=/npm/{file}>"
    return f"<script src=/npm/{file}{' type=module' * file.startswith('@')}></script>"


def field_url(site, name):
    """`name` is a key of `_PAGES`, or "FILE#WIDGET" for a file of tests/apps/fields."""
    if "#" in name:
        file, widget = name.split("#")
        return f"{app_url(site, f'fields/{file}')}#{widget}"
    files, markup, script = _PAGES[name]
    after = "" if "Next" in markup else "<p><button>Next</button>"
    return library_page(site, files, f"{markup}{after}<script>{script}</script>")


def library_page(site, files, markup):
    """The URL of a page that first loads these files of npm packages."""
    site.pages = _Packages(site.pages)
    return site.add("".join(map(_tag, files.split())) + markup)
