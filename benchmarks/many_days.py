"""Wall time of `layershift compare --period day` on a year, beside a script that only embeds it.

python benchmarks/many_days.py [--days N] [--keep FOLDER] [--assess]

Each day has 50 distinct tweets of the catalogue's CrisisLexT6, in random order. With `--assess`, it
times `layershift assess`, for which the first ten days are the labelled texts.
"""

import argparse
import csv
import datetime
import random
import sys
import tempfile
from pathlib import Path

from first_answer import COMMAND, MODEL, seconds

from layershift.config import Source
from layershift.corpora.texts import TextStream

PER_DAY = 50
EVENTS = ("sandy", "alberta", "boston")
ONLY_EMBED = f"""
import layershift

layershift.Encoder({MODEL!r}).embed(layershift.read_texts("export.csv"))
"""
COMPARE = [COMMAND, "compare", "export.csv", "--by", "day", "--period", "day", "--model", MODEL]
ASSESS = [COMMAND, "assess", *COMPARE[2:], "--before", "2025-01-11"]


def write_export(path, texts, days):
    first = datetime.date(2025, 1, 1)
    with path.open("w", newline="", encoding="utf-8") as stream:
        rows = (
            (first + datetime.timedelta(n // PER_DAY), text, label if n < 10 * PER_DAY else "")
            for n, (text, label) in enumerate(texts[: days * PER_DAY])
        )
        csv.writer(stream).writerows([("day", "text", "label"), *rows])


def main(folder, days, command):
    tweets = TextStream(Source(corpus=[f"crisislex-t6-{event}" for event in EVENTS]))
    labels = {" ".join(t.text.split()): t.label for t in tweets if t.text.count(" ") > 3}
    texts = sorted(labels.items())
    random.Random(0).shuffle(texts)
    write_export(folder / "export.csv", texts, days)
    _, embedding = seconds([sys.executable, "-c", ONLY_EMBED], folder)
    _, first = seconds([*command, "--no-figures"], folder)
    write_export(folder / "export.csv", texts, days + 1)
    _, second = seconds(command, folder)
    print(f"only embedding: {embedding:.0f} s")
    print(f"{days} days: {first:.0f} s, × {first / embedding:.2f}")
    print(f"one more day: {second:.0f} s, {second / first:.2f} of that")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--days", type=int, default=365)
    parser.add_argument("--keep", type=Path, help="work in this folder, and leave the results")
    parser.add_argument("--assess", action="store_true")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        (folder := arguments.keep or Path(scratch)).mkdir(exist_ok=True)
        main(folder, arguments.days, ASSESS if arguments.assess else COMPARE)
