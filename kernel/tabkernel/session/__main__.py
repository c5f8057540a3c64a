"""Starts the kernel process: `python -m tabkernel.session -f CONNECTION_FILE`."""

import gc

if __name__ == "__main__":
    gc.disable()  # Until the imports are done, of which it would take a tenth.
    from tabkernel.session.app import SessionApp
    from tabkernel.session.jupyter.kernel import SessionKernel

    SessionApp.launch_instance(kernel_class=SessionKernel, outstream_class=None)
