#!/usr/bin/env python3
"""Sets ferry's times in two of ferry_bench's CSV files side by side, the worst change first."""

import argparse
import csv
import sys
from pathlib import Path

KEY = ("case", "size", "operation", "threads")


def read_times(path: Path) -> dict[tuple[str, ...], float]:
    try:
        with path.open(encoding="utf-8-sig", newline="") as file:
            rows = [row for row in csv.DictReader(file) if row["unit"] == "seconds"]
        return {tuple(row[column] for column in KEY): float(row["ferry"]) for row in rows}
    except OSError as error:
        sys.exit(f"error: {error}")
    except (KeyError, TypeError, ValueError, csv.Error):
        sys.exit(f"error: {path} was not written by ferry_bench --csv")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("before", type=Path)
    parser.add_argument("after", type=Path)
    arguments = parser.parse_args()
    before, after = read_times(arguments.before), read_times(arguments.after)
    shared = sorted(before.keys() & after.keys(), key=lambda key: (before[key] / after[key], key))
    if not shared:
        sys.exit("error: the two files have no row in common")
    line = "{:<10} {:>9}  {:<30} {:>7} {:>10} {:>10} {:>8}"
    print(line.format(*KEY, "before, ms", "after, ms", "speed"))
    for key in shared:
        old, new = before[key], after[key]
        print(line.format(*key, f"{old * 1e3:.4g}", f"{new * 1e3:.4g}", f"{old / new:.2f}x"))


if __name__ == "__main__":
    main()
