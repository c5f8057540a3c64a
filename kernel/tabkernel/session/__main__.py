"""Starts the kernel process: `python -m tabkernel.session -f CONNECTION_FILE`."""

from tabkernel import startup

if __name__ == "__main__":
    with startup.importing():
        from tabkernel.session.early_browser import launch_if_wanted

        early_browser = launch_if_wanted()  # It starts while the rest is imported.
        from tabkernel.session.app import SessionApp
        from tabkernel.session.jupyter.kernel import SessionKernel

        app = SessionApp.instance(kernel_class=SessionKernel, outstream_class=None)
        app.begin(early_browser)
    app.start()
