"""The logger plugin, on records like Snakemake's."""

import logging
import time

import pytest

from layershift.runtime import outcome
from layershift.runtime.outcome import print_findings
from layershift.runtime.progress import LogHandler
from layershift.stages.job import Job


@pytest.fixture
def said(capsys, monkeypatch, tmp_path):
    """Starts a sampling job, lets it work, ends it with an event, and gives the printed lines."""
    monkeypatch.setenv(outcome.WATCHED, "1")  # so that it is undone afterwards

    def said(work, ending="job_finished", local=False, attempts=(), **more):
        handler, log = LogHandler(None, None), tmp_path / "chat.log"
        names = {"rule_name": "sample", "wildcards": {"domain": "chat"}, "jobid": 3, "job_id": 3}
        fields = {**names, "log": [str(log)], "output": [], "local": local, "levelno": logging.INFO}
        for record in attempts:
            handler.handle(logging.makeLogRecord(fields | record))
        handler.handle(logging.makeLogRecord(fields | {"event": "job_info"}))
        work(Job("sample chat", tmp_path, {}, {}, log))
        handler.handle(logging.makeLogRecord(fields | {"event": ending, **more}))
        handler.close()
        return [line.strip().split(" (")[0] for line in capsys.readouterr().err.splitlines()]

    return said


def test_a_long_sampling_job_shows_how_far_it_is(said, monkeypatch):
    def work(job):
        later = time.monotonic() + 60
        monkeypatch.setattr(time, "monotonic", lambda: later)
        job.progress(250_000)
        job.say("a: b")

    assert said(work) == [
        "sample chat: 250,000 texts read",
        "sample chat: a: b",
        "done  sample chat",
    ]


def test_jobs_on_a_cluster_are_announced_and_local_ones_only_once(said, monkeypatch):
    monkeypatch.setenv(outcome.ON_A_CLUSTER, "1")
    assert said(print) == ["sent  sample chat", "done  sample chat"]
    assert said(print, local=True) == ["done  sample chat"]


def test_a_failure_is_told_by_the_jobs_message_or_else_by_its_log(said):
    [line] = said(print, "job_error")
    assert "ended without a message" in line and line.endswith("chat.log.")
    assert said(
        lambda job: outcome.failure_note(job.log).write_text("Add texts."), "job_error"
    ) == ["Add texts."]


def test_a_job_that_the_cluster_refuses_is_told_in_the_clusters_words(said):
    refusal = "SLURM sbatch failed. The error message was 'Invalid partition name'."
    lines = said(print, "job_error", rule_msg=f"{refusal}\n    sbatch call:\n        sbatch ...")
    assert lines == [f"The job 'sample chat' failed. {refusal}"]


def test_a_failure_is_forgotten_when_the_retry_succeeds(said):
    error = {"levelno": logging.ERROR, "msg": "Command returned non-zero exit status 1."}
    attempt = [{"event": "job_info"}, error, {"event": "job_error"}]
    assert said(print, attempts=attempt) == ["done  sample chat"]
    assert len(said(print, "job_error", attempts=attempt)) == 1


def test_only_a_model_of_this_run_is_listed(write, tmp_path, capsys):
    write("findings.txt", "")
    write("findings.json", '{"retrained": [{"model": "models/new"}]}')
    for name in ("new", "earlier"):
        write(f"models/{name}/retraining.json", "{}")
    print_findings(tmp_path)
    assert (listed := capsys.readouterr().out).count(
        "Corrected model"
    ) == 1 and "models/new" in listed
