"""Prints the figures of docs/miopen-reference.md. `tests/rig/check --benchmark` runs it."""

import os
import sys
from pathlib import Path

import figures
from rig import UNITS, Rig


def main() -> None:
    rig = Rig(*map(Path, sys.argv[1:4]))
    for device, layout in [*((device, "NCHW") for device in UNITS), ("gfx942", "NHWC")]:
        for setup in figures.SETUPS:
            run = figures.cold_start(rig, device, setup, layout == "NHWC")
            print(
                f"{device}, 20 new shapes in {layout}, {setup}: {run.cpu_seconds:.2f} s of CPU, "
                f"{run.wall_seconds:.2f} s in all, {len(run.traced('compile'))} compilations, "
                f"{len(run.traced('launch'))} launches",
                flush=True,
            )
    for device in UNITS:
        stock, ours = figures.warm_seconds(rig, device)
        print(
            f"{device}, a warm start: {stock:.3f} s of CPU stock, {ours:.3f} s with firstpick, {ours / stock:.2f} times"
        )
        for way in ("find", "immediate", "find2"):
            stock, added = figures.added_nanoseconds(rig, device, way)
            print(f"{device}, a repeated call, {way}: {stock:.0f} ns stock, {added:+.0f} ns with firstpick")
    database = Path(os.environ.get("FIRSTPICK_DATA", "")) / "system/gfx942130.HIP.fdb.txt.bz2"
    if database.exists():
        for name, picks in figures.quality_of_picks(rig, "gfx942", database, 2000).items():
            print(f"gfx942, picks of {name}: regret {picks.regret:.3f}, unlisted {picks.unlisted:.1%}")


if __name__ == "__main__":
    main()
