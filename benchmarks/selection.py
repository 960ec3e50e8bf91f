"""Time and peak memory of `layershift select` on a made-up pool, beside only reading that pool.

python benchmarks/selection.py [--lines N]
"""

import argparse
import sys
import tempfile
from pathlib import Path

from measuring import measure, write_lines

READ = "import layershift, sys; sum(1 for _ in layershift.read_texts(sys.argv[1]))"

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--lines", type=int, default=1_000_000)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        pool = write_lines(Path(folder, "pool.txt"), given.lines, seed=0)
        like = write_lines(Path(folder, "like.txt"), 2000, seed=1)
        reading = measure(sys.executable, "-c", READ, pool)
        print(f"reading {given.lines:,} lines: {reading}")
        for scorer in ("perplexity", "moore_lewis", "classifier"):
            options = ["--like", like, "--top", 10_000, "--scorer", scorer]
            cost = measure(Path(sys.executable).with_name("layershift"), "select", pool, *options)
            print(f"{scorer}: {cost}; {cost.seconds / reading.seconds:.1f} times the reading")
