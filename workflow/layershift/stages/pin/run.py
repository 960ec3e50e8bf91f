from layershift.disk import read_json, write_json
from layershift.encoding.hub import resolve_revision
from layershift.stages.job import Job
from layershift.stages.pin import Pin


def run(settings: Pin, job: Job) -> None:
    model_id = settings.id or str(job.input("trained").parent)
    revision = _under_an_earlier_name(settings, job) or resolve_revision(
        model_id, settings.revision
    )
    is_on_the_hub = settings.id and not settings.content
    requested = {"requested": settings.revision} if is_on_the_hub else {}
    # The revision leaves these out, since a change to them spoils no stored vector.
    modules = {"modules": settings.modules} if settings.modules else {}
    write_json(job.output("pin"), {"id": model_id, "revision": revision, **requested, **modules})


def _under_an_earlier_name(settings: Pin, job: Job) -> str | None:
    """A hub model that was renamed stays at its commit, and so keeps its vectors."""
    if job.is_forced or settings.content or not settings.id:
        return None
    for path in sorted(job.output("pin").parent.glob("*.json")):
        if path.stem not in settings.in_use:
            pin = read_json(path)
            if (pin["id"], pin.get("requested", "unknown")) == (settings.id, settings.revision):
                path.unlink()
                return pin["revision"]
    return None
