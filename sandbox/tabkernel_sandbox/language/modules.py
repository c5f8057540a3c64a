"""What `import` gives a cell: a view with chosen names, never a real module."""

import functools
import importlib
import sys
import types
from typing import Any, NoReturn

from tabkernel_sandbox import packages
from tabkernel_sandbox.language import RefusedAttribute, RefusedImport, helpers
from tabkernel_sandbox.playwright import entry

# Every public name of these was reviewed, but for the ones left out.
_ALL_BUT = {
    "array": "",
    "base64": "encode decode",
    "binascii": "",
    "bisect": "",
    "calendar": "LocaleTextCalendar LocaleHTMLCalendar",
    "cmath": "",
    "collections": "UserString",  # Its format method follows attributes unchecked.
    "collections.abc": "",
    "colorsys": "",
    "copy": "",
    "csv": "",
    "datetime": "datetime_CAPI",
    "decimal": "",
    "difflib": "",
    "fnmatch": "",
    "fractions": "",
    "graphlib": "",
    "hashlib": "",
    "heapq": "",
    "hmac": "",
    "html": "",
    "html.entities": "",
    "html.parser": "",
    "ipaddress": "",
    "itertools": "",
    "json": "",
    "math": "",
    "numbers": "",
    "operator": "",
    "pprint": "",
    "random": "",
    "re": "",
    "secrets": "",
    "statistics": "",
    "string": "Formatter",
    "struct": "",
    "textwrap": "",
    "typing": "get_type_hints ForwardRef evaluate_forward_ref",  # They run text as code.
    "unicodedata": "ucnhash_CAPI",
    "urllib.parse": "",
    "zlib": "",
}
_ONLY = {
    "__future__": "annotations division print_function",
    "abc": "ABC ABCMeta abstractmethod",
    "ast": "literal_eval",
    "asyncio": """sleep CancelledError TimeoutError Event Lock Semaphore BoundedSemaphore Condition
        Queue LifoQueue PriorityQueue QueueEmpty QueueFull TaskGroup timeout as_completed wait
        FIRST_COMPLETED FIRST_EXCEPTION ALL_COMPLETED iscoroutine iscoroutinefunction""",
    "contextlib": """contextmanager asynccontextmanager closing aclosing nullcontext suppress
        ExitStack AsyncExitStack ContextDecorator AbstractContextManager
        AbstractAsyncContextManager redirect_stdout redirect_stderr""",
    "dataclasses": """dataclass make_dataclass field fields asdict astuple replace is_dataclass
        InitVar KW_ONLY MISSING FrozenInstanceError""",
    "enum": "Enum IntEnum StrEnum Flag IntFlag auto unique member nonmember",
    "functools": """reduce partial partialmethod cache lru_cache cached_property cmp_to_key
        total_ordering singledispatch singledispatchmethod""",
    "getpass": "",
    "io": "StringIO BytesIO TextIOWrapper UnsupportedOperation SEEK_SET SEEK_CUR SEEK_END open",
    "pathlib": "Path PurePath PurePosixPath PureWindowsPath",
    "playwright": "",
    "playwright.async_api": "",
    "playwright.sync_api": "",
    "sys": """maxsize float_info version version_info byteorder exit getsizeof intern exc_info
        getrecursionlimit setrecursionlimit set_int_max_str_digits stdout stderr""",
    "time": """time time_ns monotonic monotonic_ns perf_counter perf_counter_ns process_time sleep
        gmtime localtime mktime strftime strptime asctime ctime struct_time timezone tzname""",
    "traceback": "",
    "types": "SimpleNamespace MappingProxyType NoneType",
    "urllib": "",
    "uuid": "UUID uuid3 uuid4 uuid5 NAMESPACE_DNS NAMESPACE_URL NAMESPACE_OID NAMESPACE_X500",
    "zoneinfo": "ZoneInfo ZoneInfoNotFoundError available_timezones",
}
IMPORTABLE = frozenset(_ALL_BUT | _ONLY)

_ALTERNATIVES = {
    "requests httpx aiohttp urllib urllib3 http socket": (
        'Cells have no network. bridge.send("replay_request", url=...) sends a request with '
        "the tab's cookies."
    ),
    "os shutil glob tempfile": (
        "Use pathlib.Path and open() for files in the workspace, and "
        'secret("NAME") for credentials.'
    ),
    "subprocess multiprocessing threading concurrent": (
        "Cells start no programs or threads. bridge.send_all([...]) runs commands concurrently."
    ),
    "playwright selenium pyppeteer tabkernel smart bridge": (
        "page, smart and bridge are there without an import: smart.navigate(url)."
    ),
    "bs4 lxml": "Use smart.read_all(selector), smart.evaluate(js) or html.parser.",
    "pandas numpy scipy matplotlib openpyxl": (
        "The user can allow it with the setting packages, as in TABKERNEL_PACKAGES=pandas,numpy. "
        "Until then, use lists of dicts with csv, statistics and collections."
    ),
    "pickle marshal shelve": "Variables persist between cells. To store data, use json.",
}


class ModuleView:
    """The names of a module that cells may use."""

    def __init__(self, name: str, members: dict[str, Any]) -> None:
        vars(self).update(members, __name__=name, __all__=tuple(members))

    def __getattr__(self, name: str) -> Any:
        module = vars(self)["__name__"]
        if f"{module}.{name}" in IMPORTABLE:
            return _view(f"{module}.{name}")
        if module == "sys" and name in ("stdout", "stderr"):  # They change under redirect_stdout.
            return getattr(sys, name)
        raise RefusedAttribute(f"{module}.{name} is not available. dir({module}) lists what is.")

    def __setattr__(self, name: str, value: object = None) -> NoReturn:
        raise RefusedAttribute("Modules are read-only in cells. Keep the value in a variable.")

    __delattr__ = __setattr__

    def __repr__(self) -> str:
        return f"<module {vars(self)['__name__']!r}>"


@functools.cache
def _view(name: str) -> ModuleView:
    if name.startswith("playwright"):
        return ModuleView(name, entry.exported() if "." in name else {})
    module = importlib.import_module(name)
    if name in _ONLY:
        names = set(_ONLY[name].split()) - {"stdout", "stderr"}
    else:
        names = set(getattr(module, "__all__", dir(module))) - set(_ALL_BUT[name].split())
    members = {
        each: value
        for each in sorted(names)
        if not each.startswith("_")
        and not isinstance(value := getattr(module, each, module), types.ModuleType)
    }
    return ModuleView(name, members | helpers.replacements(name))


def import_view(
    name: str,
    globals: object = None,
    locals: object = None,
    fromlist: tuple[str, ...] | list[str] | None = None,
    level: int = 0,
) -> ModuleView | types.ModuleType | None:
    if not level and name.partition(".")[0] in packages.allowed:
        return __import__(name, fromlist=fromlist or ())
    if fromlist == []:
        # Only C code passes a list, as strptime does for its helper. It then reads sys.modules.
        importlib.import_module(name)
        return None
    if level or name not in IMPORTABLE:
        raise RefusedImport(f"Cells cannot import {name or '.'}. {_alternative(name)}", name=name)
    view = _view(name if fromlist else name.partition(".")[0])
    for member in fromlist or ():
        # Python would look a missing name up among the real modules.
        if member != "*" and (member.startswith("_") or not hasattr(view, member)):
            advice = _alternative(name) if name == "urllib" else f"dir({name}) lists what they can."
            raise RefusedImport(f"Cells cannot import {member} from {name}. {advice}", name=name)
    return view


def _alternative(name: str) -> str:
    for names, alternative in _ALTERNATIVES.items():
        if name.partition(".")[0] in names.split():
            return alternative
    return f"They can import: {', '.join(sorted(IMPORTABLE - {'__future__'} | packages.allowed))}."
