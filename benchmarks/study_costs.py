"""What analysis and probe training cost beside running the model, from a finished study's logs.

    python benchmarks/study_costs.py resources/studies/paper.yaml bert-base

The times are processor seconds, so other work on the machine hardly moves them.
"""

import argparse
import re
from pathlib import Path

from layershift.config.files import load_study, read_config
from layershift.stages.plan import Plan
from layershift.stages.probe_dataset import datasets_of


def seconds(logs):
    return sum(float(re.findall(r"processor seconds: (\S+)", log.read_text())[-1]) for log in logs)


def main(config, model):
    plan = Plan(load_study(read_config(config)))
    logs = plan.results / "logs"
    embedding = seconds(logs.glob(f"embed/{model}/*.log"))
    analysis = {
        "divergence": seconds(logs.glob(f"divergence/{model}/*.log")),
        "clustering": seconds(logs.glob(f"clustering/{model}/*.log")),
        "geometry": seconds(logs.glob(f"geometry/{model}.log")),
        "bag of words": seconds(logs.glob("bag_of_words/*.log")),
    }
    parts = ", ".join(f"{name} {cost:.0f} s" for name, cost in analysis.items())
    print(f"embedding {embedding:.0f} s; {parts}; ratio {sum(analysis.values()) / embedding:.2f}")
    for name, probe in plan.probes.items():
        if model in plan.study.models_of(probe):
            datasets = datasets_of(probe).values()
            extraction = seconds(logs / f"states/{model}/{d.name}.log" for d in datasets)
            seeds = 1 if probe.task == "classify" else len(probe.seeds)
            training = seconds([logs / f"probe/{model}/{name}.log"]) / seeds
            costs = f"extraction {extraction:.0f} s, all layers for one seed {training:.0f} s"
            print(f"{name}: {costs}; ratio {training / extraction:.2f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("config", type=Path)
    parser.add_argument("model")
    main(**vars(parser.parse_args()))
