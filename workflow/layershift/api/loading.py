"""Opening a finished study, of this release or an earlier one."""

import os
import re
from pathlib import Path

import pandas as pd

from layershift.api.results import Results
from layershift.config import Domain, Model, Probe, Sample, Study
from layershift.disk import read_json
from layershift.errors import InputError
from layershift.report.paper.claims import VERDICTS
from layershift.report.wording import Finding
from layershift.stages.report import SETTINGS, Report
from layershift.stages.report.evidence import gather, read_tables


def load(path: str | os.PathLike[str]) -> Results:
    """Open a finished study, of this release or an earlier one. Nothing is run or written.

    Args:
        path: The study's folder, such as results/tickets.

    Returns:
        The findings, tables and charts, and the report to `save`.

    Example:
        >>> results = load("results/quickstart")  # doctest: +SKIP
        >>> results.tables["divergence"].query("measure == 'coral'")  # doctest: +SKIP
    """
    folder = Path(path).expanduser()
    if not (folder / "findings.txt").is_file():
        inside = sorted(str(found.parent) for found in folder.glob("*/findings.txt"))
        fix = f"Did you mean {' or '.join(inside[:3])}?" if inside else "Check the path, or run it."
        raise InputError(f"{folder} holds no finished study. {fix}")
    tables = read_tables(folder)
    if "assessed" in tables:
        tables["assessed"] = _with_basis(tables["assessed"])
    if (folder / SETTINGS).is_file():
        settings = Report.model_validate(read_json(folder / SETTINGS))
    else:
        settings = Report.model_construct(
            study=_study_behind(folder.resolve().name, tables), credits={}
        )
    evidence = gather(settings, folder, tables)
    if (claims := folder / "tables/claims.csv").is_file():
        tables["claims"] = VERDICTS.read(claims)
    page = folder / "report.html"
    return Results(
        evidence, _findings(folder), tables, page.read_bytes() if page.is_file() else None
    )


def _with_basis(assessed: pd.DataFrame) -> pd.DataFrame:
    """Release 0.2.0 has no such column. It went by the labels from 20, or if every text had one."""
    is_measured = assessed["labels"] >= assessed["texts"].clip(upper=20)
    earlier = is_measured.map({True: "measured", False: "estimated"})
    return assessed.assign(
        basis=assessed["basis"].where(assessed["basis"] != "", earlier),
        measuring_labels=assessed["measuring_labels"].fillna(assessed["labels"]).astype(int),
    )


def _findings(folder: Path) -> list[Finding]:
    if (folder / "findings.json").is_file():
        return [Finding(**each) for each in read_json(folder / "findings.json")["findings"]]
    text = (folder / "findings.txt").read_text(encoding="utf-8")
    return [
        Finding(question, " ".join(answer.split()), "findings", question.startswith("Warning"))
        for question, answer in re.findall(r"(?m)^(\S.*)\n((?:  .*\n)*)", text)
    ]


def _study_behind(name: str, tables: dict[str, pd.DataFrame]) -> Study:
    """Where no settings are stored: as much of them as the charts of domains and probes need."""

    def column(table: str, key: str, **keys: str) -> list[str]:
        rows = tables.get(table, pd.DataFrame(columns=[key, *keys]))
        return list(rows[rows[list(keys)].eq(keys).all(axis=1)][key].unique())

    probes = []
    for probe in column("probe_intervals", "probe"):
        datasets = column("probe_intervals", "dataset", probe=probe)
        probes.append(
            Probe.model_construct(
                name=probe,
                task="spans",
                models=column("probe_intervals", "model", probe=probe),
                train=Domain.model_construct(name="train"),
                test=[Domain.model_construct(name=each) for each in datasets if each != "dev"],
            )
        )
    models = dict.fromkeys([*column("models", "model"), *column("probes", "model")])
    ids = {model: column("models", "id", model=model) or [model] for model in models or ["model"]}
    pairs = tables.get("shift", pd.DataFrame(columns=["reference", "domain"]))
    domains, references = column("models", "domain"), set(pairs["reference"])
    is_all = len(pairs.drop_duplicates(["reference", "domain"])) >= len(domains) > 0
    return Study.model_construct(
        study=name,
        models=[Model(name=model, id=own[0]) for model, own in ids.items()],
        domains=[Domain.model_construct(name=domain) for domain in domains],
        pairs="all" if is_all else "previous" if len(references) > 1 else "reference",
        sample=Sample(
            size=int(max(column("divergence", "n"), default=2)),
            splits=len(column("divergence", "split")) or 1,
        ),
        measures=column("divergence", "measure"),
        probes=probes,
    )
