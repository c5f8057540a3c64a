"""`python -m benchmarks [NAME...]` runs the named benchmarks, or all of them."""

import asyncio
import contextlib
import sys
import tempfile

from benchmarks import actions, rows, scale, shell, skills, steps
from benchmarks.contenders import installed
from tests.support.site import Site

BENCHMARKS = {
    each.__name__: each
    for each in (
        actions.click,
        actions.fill,
        actions.navigate,
        actions.in_cell,
        actions.evaluate,
        actions.form,
        actions.paging,
        actions.start,
        scale.snapshot,
        scale.heavy_pages,
        scale.table,
        scale.memory,
        scale.compute,
        rows.workers,
        rows.rows_memory,
        rows.workbook,
        shell.run,
        skills.replay,
        steps.step,
        steps.history,
    )
}


async def main(names):
    async with contextlib.AsyncExitStack() as stack:
        site = stack.enter_context(contextlib.closing(Site()))
        tools = []
        for contender in installed():
            folder = stack.enter_context(tempfile.TemporaryDirectory())
            tools.append(await stack.enter_async_context(contender.start(folder)))
        for name in names:
            await BENCHMARKS[name](tools, site)


if unknown := set(sys.argv[1:]) - BENCHMARKS.keys():
    sys.exit(f"There is no benchmark {min(unknown)}. There are: {', '.join(BENCHMARKS)}.")
asyncio.run(main(sys.argv[1:] or BENCHMARKS))
