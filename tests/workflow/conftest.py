"""One real run of the whole DAG, from a copy of the workflow, so that tests can edit its code."""

import csv
import functools
import json
import os
import re
import shutil
import subprocess
import sys
from dataclasses import dataclass, field, replace
from pathlib import Path

import pytest
import yaml
from playwright.sync_api import sync_playwright

import forked
import tiny
from layershift.locations import workflow_root
from layershift.runtime import workers
from pages import drawn

HOSTILE = [
    "</script><b id=injected>x y z",
    "=1+1 <img src=x onerror=alert(1)> yes/no",
    "<!-- yes/. {a}",
]


def pytest_collection_modifyitems(items):
    """These long tests go first, so that no worker is left to wait for the other at the end."""
    items.sort(key=lambda item: item.path.parent != Path(__file__).parent)


@dataclass
class Project:
    checkout: Path
    folder: Path
    config: dict
    first_run: subprocess.CompletedProcess | None = None
    environment: dict = field(default_factory=dict)
    prefix: list = field(default_factory=list)  # of every command, which is then not forked

    @property
    def results(self):
        return self.folder / "results" / self.config["study"]

    def start(self, name, *arguments, **changes):
        script, variables = self._prepare(name, **changes)
        streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        command = [*self.prefix, script, *arguments]
        return subprocess.Popen(
            command, cwd=self.folder, env=variables, start_new_session=True, **streams
        )

    def call(self, name, *arguments, **changes):
        if sys.platform == "linux" and not self.prefix:
            script, variables = self._prepare(name, **changes)
            return forked.run(script, arguments, self.folder, variables)
        with self.start(name, *arguments, **changes) as process:
            output = process.communicate()
        return subprocess.CompletedProcess(process.args, process.returncode, *output)

    def _prepare(self, name, environment=None, **changes):
        """Write the study, and give the command's script and environment variables."""
        (self.folder / "study.yaml").write_text(yaml.safe_dump(self.config | changes))
        variables = os.environ | {
            "PYTHONPATH": str(self.checkout / "workflow"),
            **self.environment,
            **(environment or {}),
        }
        return Path(sys.executable).with_name(name), variables

    def run(self, *arguments, **changes):
        return self.call("layershift", "run", "study.yaml", *arguments, **changes)

    def snakemake(self, *arguments, **changes):
        files = ["-s", self.checkout / "Snakefile", "--configfile", "study.yaml"]
        return self.call("snakemake", *files, "--cores", "all", *arguments, **changes)

    def stale(self, **changes):
        """The jobs that would run, as their rule's name and wildcards."""
        done = self.snakemake("--dry-run", **changes)
        assert done.returncode == 0, done.stdout + done.stderr
        jobs = re.findall(r"^(?:local)?rule (\w+):\n((?: +.*\n)+)", done.stdout + done.stderr, re.M)
        wildcards = (
            re.findall(r"=([\w.-]+)", "".join(re.findall("wildcards: .*", body)))
            for _, body in jobs
        )
        return {" ".join([rule, *own]) for (rule, _), own in zip(jobs, wildcards, strict=True)}

    def copy(self, base):
        """For a test that changes anything, so that no test depends on another."""
        for folder in (self.checkout, self.folder):
            shutil.copytree(folder, base / folder.name)
        return replace(self, checkout=base / "checkout", folder=base / self.folder.name)

    def edit(self, name, old, new):
        """A file of the package, or else of the user's."""
        path = self.checkout / "workflow/layershift" / name
        path = path if path.is_file() else self.folder / name
        content = path.read_bytes()
        assert old.encode() in content
        path.write_bytes(content.replace(old.encode(), new.encode()))

    def finish(self, *arguments, **changes):
        """Run, and give the jobs that were done and all else that was said."""
        done = self.run(*arguments, **changes)
        assert done.returncode == 0, done.stderr
        return set(re.findall(r"(?m)^done  (.*) \(", done.stderr)), done.stderr


def _write_data(data):
    data.mkdir(parents=True)
    hostile = [f"{text} {number}" for text in HOSTILE for number in range(10)]
    (data / "garden {1}.txt").write_text(
        "\n".join([*tiny.texts("garden", 90), *hostile, "", hostile[0]])
    )
    tweets = [f"{text} @bob" for text in tiny.texts("chat", 150)] + ["guten morgen meine freunde"]
    (data / "chat.jsonl").write_text("".join(json.dumps({"text": text}) + "\n" for text in tweets))
    (data / "train.conllu").write_text(tiny.conllu("garden", 60))
    (data / "test.conllu").write_text(tiny.conllu("clinic", 20))
    with (data / "topics.csv").open("w", newline="") as stream:
        labels = {"garden": "=plants", "clinic": "NA"}
        rows = [
            (text, label) for domain, label in labels.items() for text in tiny.texts(domain, 30)
        ]
        csv.writer(stream, delimiter=";").writerows([("Body", "Topic"), *rows])


@pytest.fixture(scope="session")
def warm():
    """The environment of runs that share one server, which saves each the import of torch.

    Its jobs run this checkout's code, and read the Hugging Face variables that it started with.
    """

    @functools.cache
    def warm(**variables):
        with pytest.MonkeyPatch.context() as patch:
            for name, value in variables.items():
                patch.setenv(name, value)
            server = workers.start_server()
        return variables | {workers.ADDRESS: server.address if server else ""}

    return warm


@pytest.fixture(scope="session")
def unrun(tmp_path_factory, model_folder, language_model, warm):
    """Makes a project with its data and model, in a folder whose name a shell would misread."""

    def unrun():
        base = tmp_path_factory.mktemp("project")
        checkout, folder = base / "checkout", base / "it's a $tudy é"
        for name in ("workflow", "resources", "profiles", "envs"):
            shutil.copytree(workflow_root() / name, checkout / name)
        for name in ("Snakefile", "config.yaml"):
            shutil.copy(workflow_root() / name, checkout)
        _write_data(folder / "data")
        shutil.copytree(model_folder("bert"), folder / "my model")
        train, test = ({"files": [f"data/{name}.conllu"]} for name in ("train", "test"))
        edges = {
            "train": train,
            "test": [{"name": "same", **train}, {"name": "other", **test}],
            "seeds": [0],
        }
        topics = {"files": ["data/topics.csv"], "label_column": "topic"}
        config = {
            "study": "toy",
            "models": [{"name": "tiny", "id": "my model"}],
            "domains": [
                {"name": "garden", "files": ["data/garden {1}.txt"]},
                {"name": "chat", "files": ["data/*.jsonl"], "tweets": True, "language": "en"},
            ],
            "sample": {"size": 40, "splits": 3},
            "embed": {"pooling": ["cls", "mean"], "device": "cpu"},
            "measures": ["coral", "mk_mmd", "variance_share", "a_distance"],
            "language_model": str(language_model),
            "probes": [
                {"name": "pos", "task": "pos", **edges, "controls": ["layer_mix"]},
                {"name": "coref", "task": "coref", **edges},
                {
                    "name": "topic",
                    "task": "classify",
                    "train": topics,
                    "test": [{"name": "same", **topics}],
                },
            ],
        }
        return Project(checkout, folder, config, environment=warm())

    return unrun


@pytest.fixture
def copy(project, tmp_path):
    return project.copy(tmp_path)


@pytest.fixture(scope="session")
def project(unrun):
    # As a user's run does, the first has a new interpreter and starts a server of its own.
    project = replace(unrun(), environment={})
    project.first_run = replace(project, prefix=["env"]).run()
    assert project.first_run.returncode == 0, project.first_run.stderr
    return project


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium") or shutil.which("google-chrome")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("chromium is not on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def visit(browser):
    """Opens a report. Any error, dialog or request for another file fails the test."""
    pages, trouble = [], []

    def visit(path, place="", width=1280, height=800, **options):
        window = {"width": width, "height": height}
        pages.append(page := browser.new_page(viewport=window, **options))
        own = (path.as_uri(), "blob:", "data:")
        page.on("console", lambda m: trouble.append(m.text) if m.type == "error" else None)
        page.on("pageerror", lambda error: trouble.append(error))
        page.on("dialog", lambda dialog: trouble.append(dialog.message))
        page.on("request", lambda r: None if r.url.startswith(own) else trouble.append(r.url))
        page.goto(path.as_uri() + place)
        return drawn(page)

    yield visit
    for page in pages:
        page.close()
    assert trouble == []
