"""Wall time of `layershift compare` on two small files, beside a script that only embeds them.

python benchmarks/first_answer.py [--repeats N] [--keep FOLDER]

The files hold 500 sentences each of the catalogue's `gutenberg` and `medline`.
"""

import argparse
import itertools
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import layershift

MODEL = "sentence-transformers/all-MiniLM-L6-v2"
FILES = {"books.txt": "gutenberg", "pubmed.txt": "medline"}
TEXTS = 500
ONLY_EMBED = f"""
import layershift

encoder = layershift.Encoder({MODEL!r})
for name in {list(FILES)!r}:
    encoder.embed(open(name, encoding="utf-8").read().splitlines())
"""
COMMAND = Path(sys.executable).with_name("layershift")
COMPARE = [COMMAND, "compare", *FILES, "--model", MODEL]


def seconds(command, folder):
    """Until the findings appear, and until the command ends."""
    start = time.perf_counter()
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(command, cwd=folder, text=True, **streams) as process:
        found = [time.perf_counter() for line in process.stdout if line.startswith("Report:")]
    if process.returncode:
        sys.exit(f"{command} failed")
    end = time.perf_counter()
    return min(found, default=end) - start, end - start


def one_round(folder):
    for name in ("results", ".snakemake"):
        shutil.rmtree(folder / name, ignore_errors=True)
    _, embedding = seconds([sys.executable, "-c", ONLY_EMBED], folder)
    findings, first = seconds(COMPARE, folder)
    _, second = seconds(COMPARE, folder)
    return {
        "only embedding": embedding,
        "compare, until the findings": findings,
        "compare, with the figure files": first,
        "compare again": second,
    }


def main(folder, repeats):
    for name, corpus in FILES.items():
        texts = dict.fromkeys(t for t in layershift.read_texts(corpus=corpus) if t.count(" ") > 2)
        (folder / name).write_text("\n".join(itertools.islice(texts, TEXTS)), encoding="utf-8")
    seconds([sys.executable, "-c", ONLY_EMBED], folder)  # downloads the model
    rounds = [one_round(folder) for _ in range(repeats)]
    medians = {name: statistics.median(times[name] for times in rounds) for name in rounds[0]}
    for name, median in medians.items():
        print(f"{name}: {median:.1f} s, × {median / medians['only embedding']:.2f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--keep", type=Path, help="work in this folder, and leave the results")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        (folder := arguments.keep or Path(scratch)).mkdir(exist_ok=True)
        main(folder, arguments.repeats)
