"""The real worker behind the real OS sandbox, with the language rules taken away."""

import ast
import builtins
import ctypes
import resource  # noqa: F401
import subprocess  # noqa: F401

from tabkernel_sandbox import serve, start
from tabkernel_sandbox.language import audit, compiler

builtins.libc = ctypes.CDLL(None, use_errno=True)
compiler.restrict = ast.parse
audit.install = lambda workspace: None
serve.cell_builtins = lambda variables: dict(vars(builtins))
start.main()
