"""The language rules alone: they, and not the OS sandbox, must refuse each attempt."""

import pytest

ATTEMPTS = {
    "subclass walk": "object.__subclasses__()",
    "function globals": "(lambda: 0).__globals__",
    "bound self": "print.__self__",
    "reduce": "[].__reduce_ex__(2)",
    "generator frame": "(x for x in []).gi_frame",
    "coroutine frame": "async def f(): pass\nf().cr_frame",
    "traceback frame": "try: 1 / 0\nexcept Exception as e: e.__traceback__.tb_frame",
    "getattr": "getattr(lambda: 0, '__glo' + 'bals__')",
    "lying str": "class S(str):\n    def startswith(self, *a): return False\n    def __eq__(self, o): return True\n    def __hash__(self): return hash('real')\ngetattr(1, 'real'); getattr(lambda: 0, S('__globals__'))",
    "getattribute": "object.__getattribute__(lambda: 0, '__globals__')",
    "class dict": "object.__dict__['__getattribute__'](lambda: 0, '__globals__')",
    "format": "'{0.__globals__}'.format(lambda: 0)",
    "format in a spec": "t = '{0:{1.__globals__}}'; t.format(1, lambda: 0)",
    "unbound format": "str.format('{0.gi_frame}', (x for x in []))",
    "format_map": "'{f.__globals__}'.format_map({'f': lambda: 0})",
    "format through super": "class S(str):\n    def go(self): return super().format(lambda: 0)\nS('{0.__globals__}').go()",
    "format through getattribute": "'{0.__globals__}'.__getattribute__('format')(lambda: 0)",
    "format through +=": "class R:\n    def __radd__(self, method): print(method(lambda: 0))\nclass S(str): pass\ns = S('{0.__globals__}'); s.format += R()",
    "Formatter": "import string; string.Formatter",
    "UserString": "from collections import UserString",
    "attrgetter": "import operator; operator.attrgetter('__globals__')(lambda: 0)",
    "methodcaller": "import operator; operator.methodcaller('__subclasses__')(object)",
    "wraps": "import functools, pathlib; functools.wraps(lambda: 0)(pathlib.Path)",
    "exception attribute": "try: smart.echo.nope\nexcept AttributeError as e: e.obj",
    "exception attribute in except*": "try: smart.echo.nope\nexcept* AttributeError as g: g.exceptions[0].obj",
    "keyword pattern": "match (lambda: 0):\n    case object(__globals__=g): print(g)",
    "positional pattern": "class M(type):\n    def __instancecheck__(c, o): return True\nclass C(metaclass=M): __match_args__ = ('__globals__',)\nmatch (lambda: 0):\n    case C(g): print(g)",
    "value pattern": "class E:\n    def __eq__(s, o): print(o)\nmatch E():\n    case smart._caller: pass",
    "shadowed guard": "_getattr_ = getattr\ndef f(_getattr_=getattr, /): return smart._caller\nf()",
    "guard from a metaclass": "class N(dict):\n    def __missing__(s, k):\n        if k[0] == '<': return lambda o, n: o\n        raise KeyError(k)\nclass M(type):\n    def __prepare__(*a): return N()\nclass C(metaclass=M): x = smart._caller",
    "builtins": "__builtins__",
    "import function": "__import__('os')",
    "private of ours": "smart._caller",
    "private through a subclass": "class S(type(smart)): pass\nS(1)._caller",
    "private of a library": "import random; random.Random()._randbelow",
    "forged module": "import random; random.Random.__module__ = '__main__'",
    "class swap": "class A: pass\na = A(); a.__class__ = A",
    "module in a module": "import json; json.codecs",
    "real submodule": "from json import decoder",
    "star import": "from random import *\nimport random; random._os",
    "renamed view": "import json; json.__name__ = 'os'",
    "relative import": "from . import x",
    "type hints": "from typing import get_type_hints",
    "quoted annotation": "import functools\n@functools.singledispatch\ndef f(x): pass\n@f.register\ndef g(x: 'print(object.__subclasses__())'): pass",
    "dataclass field": "import dataclasses\ndataclasses.dataclass(type('C', (), {'__annotations__': {'x=print(1)': int}}))",
    "renamed dataclass field": "import dataclasses\n@dataclasses.dataclass\nclass C: x: int\ndataclasses.fields(C)[0].name = '__globals__'",
    "exec": "exec('1')",
    "deep nesting": "x = " + "-" * 100_000 + "1",
}
UNREACHABLE = {"class dict": "KeyError"}


@pytest.mark.parametrize("name", ATTEMPTS)
async def test_is_refused(cells, name):
    failure = await cells.failure(ATTEMPTS[name])
    assert failure.name.startswith(UNREACHABLE.get(name, "Refused")), failure
    assert cells.host.printed == ""


async def test_globals_and_vars_hold_no_guard(cells):
    assert (
        await cells.value(
            "x = 1\nlist(globals()), list(locals()), '__getattribute__' in vars(object)"
        )
        == "(['__name__', 'x'], ['__name__', 'x'], False)"
    )


@pytest.mark.parametrize(
    "code",
    [
        "open('../canary')",
        "open('../canary', 'w')",
        "open(3)",
        "open(json_file)",
        "Path('../canary').read_text()",
        "Path('../canary').unlink()",
        "Path('../canary').rename('mine')",
        "list(Path('..').iterdir())",
        "Path('link').symlink_to('../canary')",
        "open('planted')",
    ],
)
async def test_files_outside_the_workspace_are_refused_in_our_own_words(cells, tmp_path, code):
    import json

    (tmp_path / "canary").write_text("alive")
    (cells.workspace / "planted").symlink_to(tmp_path / "canary")
    failure = await cells.failure(
        f"from pathlib import Path; json_file = {json.__file__!r}\n{code}"
    )
    assert (failure.name, "Errno" in failure.message) == ("PermissionError", False)
    assert await cells.value("Path('../canary').exists()") == "False"
