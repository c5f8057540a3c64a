"""Jupyter's own conformance suite. What it skips, such as history and paging, is IPython's."""

import inspect
import os
import tempfile
from typing import ClassVar
from unittest import mock

import jupyter_kernel_test
from ipykernel.kernelapp import IPKernelApp
from ipykernel.kernelbase import Kernel

from tests.support.servers import environment


class TestKernel(jupyter_kernel_test.KernelTests):
    kernel_name = "tabkernel"
    language_name = "python"
    file_extension = ".py"
    code_hello_world = "print('hello, world')"
    code_stderr = "import sys; print('oops', file=sys.stderr)"
    code_generate_error = "raise ValueError('no')"
    code_inspect_sample = "smart.click"
    completion_samples: ClassVar = [{"text": "smart.navi", "matches": {"navigate"}}]
    complete_code_samples: ClassVar = ["1", "return 1", "await sleep(1)", "for x in y:\n    x\n"]
    incomplete_code_samples: ClassVar = ["print('''hello", "def f(x):", "def f(x):\n  x * 2"]
    invalid_code_samples: ClassVar = ["import = 7q"]
    code_execute_result: ClassVar = [{"code": "1 + 2", "result": "3"}]
    code_display_data: ClassVar = [{"code": "display([{'a': 1}])", "mime": "text/html"}]

    @classmethod
    def setUpClass(cls):
        home = cls.enterClassContext(tempfile.TemporaryDirectory())
        with mock.patch.dict(os.environ, environment(home), clear=True):
            super().setUpClass()


def test_what_we_override_in_ipykernel_is_still_there():
    """An upgrade that renamed one of these would silently switch our version of it off."""
    overridden = {
        Kernel: "shell_main interrupt_request pre_handler_hook post_handler_hook kernel_info",
        IPKernelApp: "init_pdb init_path init_profile_dir init_config_files load_config_file "
        "init_poller init_crash_handler init_control configure_tornado_logger",
    }
    for base, names in overridden.items():
        assert [name for name in names.split() if not hasattr(base, name)] == []
    assert "self.shell_main" in inspect.getsource(Kernel.start)
    assert "self.shell_channel_thread" in inspect.getsource(IPKernelApp.init_control)
