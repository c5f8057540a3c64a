"""Interleaved timing, and the lines of the report."""

import asyncio
import statistics
import time

_QUIET_SECONDS = 0.05


async def medians(contenders, rounds, work, verify):
    """Median milliseconds by name. The order rotates, and the first round only warms up."""
    samples = {each.name: [] for each in contenders}
    for number in range(rounds + 1):
        shift = number % len(contenders)
        for each in contenders[shift:] + contenders[:shift]:
            await asyncio.sleep(_QUIET_SECONDS)  # The last one's tail is not charged to this one.
            began = time.perf_counter()
            result = await work(each, number)
            samples[each.name].append((time.perf_counter() - began) * 1000)
            await verify(each, number, result)
    return {name: statistics.median(times[1:]) for name, times in samples.items()}


def report(title, figures, unit="ms"):
    print(f"\n{title}")
    for name, figure in figures.items():
        line = f"  {name:24}{figure:12,.1f} {unit}"
        if name != "tabkernel":
            ratio = figures["tabkernel"] / figure
            line += f"   ours is {ratio:.2f}x"
        print(line, flush=True)
