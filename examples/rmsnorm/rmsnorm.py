#!/usr/bin/env python3
"""Usage: rmsnorm.py rmsnorm.yaml STORE COLUMNS. Runs the fastest of three RMSNorms, and remembers which that is."""

import math
import sys
import time

import firstpick

ROWS = 16


def plain(row: list[float]) -> list[float]:
    scale = (sum(x * x for x in row) / len(row)) ** -0.5
    return [x * scale for x in row]


def unrolled(row: list[float]) -> list[float]:
    scale = (sum(math.hypot(*row[i : i + 4]) ** 2 for i in range(0, len(row), 4)) / len(row)) ** -0.5
    return [x * scale for x in row]


def naive(row: list[float]) -> list[float]:
    return [x * (sum(y * y for y in row) / len(row)) ** -0.5 for x in row]


def main(rules: str, folder: str, columns: int) -> None:
    kernels = {kernel.__name__: kernel for kernel in (plain, unrolled, naive)}
    rows = [[3.0] * columns] * ROWS

    def time_ms(candidate: firstpick.Candidate) -> float:
        print("timing", candidate.name)
        start = time.perf_counter()
        for row in rows:
            kernels[candidate.name](row)
        return 1000 * (time.perf_counter() - start)

    ranker = firstpick.Ranker("cpu", firstpick.Options(rules=rules))
    key = f"rmsnorm:{ROWS}x{columns}-FP64"
    pick = firstpick.Selector(key, list(kernels), firstpick.Store(folder), ranker=ranker).settle(time_ms)
    print(f"{pick.name} gives {kernels[pick.name](rows[0])[0]:.3f}")


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2], int(sys.argv[3]))
