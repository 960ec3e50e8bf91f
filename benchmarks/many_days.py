"""Wall time of `layershift compare --period day` on a year, beside a script that only embeds it.

python benchmarks/many_days.py [--days N] [--keep FOLDER]

Each day has 50 distinct tweets of the catalogue's CrisisLexT6, in random order.
"""

import argparse
import csv
import datetime
import random
import sys
import tempfile
from pathlib import Path

from first_answer import COMMAND, MODEL, seconds

import layershift

PER_DAY = 50
EVENTS = ("sandy", "alberta", "boston")
ONLY_EMBED = f"""
import layershift

layershift.Encoder({MODEL!r}).embed(layershift.read_texts("export.csv"))
"""
COMPARE = [COMMAND, "compare", "export.csv", "--by", "day", "--period", "day", "--model", MODEL]


def write_export(path, texts, days):
    first = datetime.date(2025, 1, 1)
    with path.open("w", newline="", encoding="utf-8") as stream:
        rows = ((first + datetime.timedelta(n // PER_DAY), texts[n]) for n in range(days * PER_DAY))
        csv.writer(stream).writerows([("day", "text"), *rows])


def main(folder, days):
    tweets = layershift.read_texts(corpus=[f"crisislex-t6-{event}" for event in EVENTS])
    texts = sorted({" ".join(text.split()) for text in tweets if text.count(" ") > 3})
    random.Random(0).shuffle(texts)
    write_export(folder / "export.csv", texts, days)
    _, embedding = seconds([sys.executable, "-c", ONLY_EMBED], folder)
    _, first = seconds([*COMPARE, "--no-figures"], folder)
    write_export(folder / "export.csv", texts, days + 1)
    _, second = seconds(COMPARE, folder)
    print(f"only embedding: {embedding:.0f} s")
    print(f"{days} days: {first:.0f} s, × {first / embedding:.2f}")
    print(f"one more day: {second:.0f} s, {second / first:.2f} of that")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--days", type=int, default=365)
    parser.add_argument("--keep", type=Path, help="work in this folder, and leave the results")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        (folder := arguments.keep or Path(scratch)).mkdir(exist_ok=True)
        main(folder, arguments.days)
