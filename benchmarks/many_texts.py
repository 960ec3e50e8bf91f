"""Wall time and memory of `layershift assess` on a million texts, beside only embedding them.

python benchmarks/many_texts.py [--texts N] [--words N] [--keep FOLDER]

The new texts are random words of the catalogue's SST-2, and 1,000 of its sentences are the labelled
ones. The script that only embeds stores nothing, and its time is scaled up from a tenth of them.
Memory is the peak of the proportional set size, summed over all of the command's processes.
"""

import argparse
import contextlib
import csv
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil
from first_answer import COMMAND, MODEL

from layershift.config import Source
from layershift.corpora.texts import TextStream

ONLY_EMBED = f"""
import time, layershift

encoder, texts = layershift.Encoder({MODEL!r}), open("new.txt").read().splitlines()
start, some = time.perf_counter(), texts[::10]
for row in range(0, len(some), 1000):
    encoder.embed(some[row : row + 1000])
print(len(texts) / len(some) * (time.perf_counter() - start))
"""
ASSESS = [COMMAND, "assess", "old.csv", "new.txt", "--model", MODEL, "--no-figures"]


def write_files(folder, count, length):
    rng, rows = random.Random(0), list(TextStream(Source(corpus="sst2-test")))[:1000]
    with (folder / "old.csv").open("w", newline="", encoding="utf-8") as stream:
        csv.writer(stream).writerows([("text", "label"), *((t.text, t.label) for t in rows)])
    words = [word for row in rows for word in row.text.split() if word.isalpha()]
    with (folder / "new.txt").open("w", encoding="utf-8") as stream:
        stream.writelines(" ".join(rng.choices(words, k=length)) + "\n" for _ in range(count))


def seconds_and_megabytes(command, folder):
    start, peak = time.perf_counter(), 0
    process = psutil.Popen(command, cwd=folder, stdout=subprocess.DEVNULL)
    while process.poll() is None:
        with contextlib.suppress(psutil.Error):
            family = [process, *process.children(recursive=True)]
            peak = max(peak, sum(each.memory_full_info().pss for each in family))
        time.sleep(1)
    if process.returncode:
        sys.exit(f"{command} failed")
    return time.perf_counter() - start, peak / 1e6


def main(folder, count, length):
    write_files(folder, count, length)
    embedding = float(subprocess.check_output([sys.executable, "-c", ONLY_EMBED], cwd=folder))
    seconds, megabytes = seconds_and_megabytes(ASSESS, folder)
    print(f"only embedding: {embedding:.0f} s")
    print(f"assess: {seconds:.0f} s, × {seconds / embedding:.2f}, {megabytes:,.0f} MB")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--texts", type=int, default=1_000_000)
    parser.add_argument("--words", type=int, default=6)
    parser.add_argument("--keep", type=Path, help="work in this folder, and leave the results")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        (folder := arguments.keep or Path(scratch)).mkdir(exist_ok=True)
        main(folder, arguments.texts, arguments.words)
