"""Each flow is recorded once, then replayed with other values in a new browser each time."""

import ast
import statistics
import tempfile
import time

from benchmarks.contenders import Tabkernel
from benchmarks.timing import report
from tests.support.flows import FLOWS

ROUNDS = 20
NEW_BROWSER = "bridge.send('disconnect_tab'); bridge.send('ping')"


async def _timed(ours, code):
    await ours.cell(NEW_BROWSER)
    began = time.perf_counter()
    await ours.cell(code)
    return (time.perf_counter() - began) * 1000


async def replay(tools, site):
    totals = {"tabkernel": 0, "the recorded cells": 0}
    print(f"\nReplays that did the task, of {ROUNDS}")
    with tempfile.TemporaryDirectory() as folder:
        async with Tabkernel.start(folder) as ours:
            for name, flow in FLOWS.items():
                code = f"bridge.send('start_recording')\n{flow.serve(site, name)}"
                recorded = [await _timed(ours, code) for _ in range(3)]
                await ours.cell(f"compile_recording(bridge.send('stop_recording'), {name!r})")
                replayed = []
                for _ in range(ROUNDS):
                    site.requests.clear()
                    try:
                        took = await _timed(
                            ours, f"result = smart.run_skill({name!r}, {flow.params!r})"
                        )
                        flow.check(
                            site, ast.literal_eval((await ours.cell("result")).splitlines()[0])
                        )
                    except AssertionError as error:
                        print(f"  {name} failed: {error}")
                    else:
                        replayed.append(took)
                print(f"  {name:24}{len(replayed):4}", flush=True)
                totals["tabkernel"] += statistics.median(replayed)
                totals["the recorded cells"] += statistics.median(recorded)
    report("Replay of all the flows", totals)
