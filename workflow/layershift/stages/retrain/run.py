import shutil

from layershift.adaptation import retraining
from layershift.adaptation.loop import Validation
from layershift.assessment.tables import RETRAINED
from layershift.disk import read_json, write_json
from layershift.encoding.devices import must_fit, pick_device
from layershift.hashing import digest
from layershift.stages.job import Job
from layershift.stages.model_folders import put_in_place, scratch
from layershift.stages.retrain import Retrain

# Snakemake deletes the declared copy of this before a job starts. This one stays with its model.
_RECORD = "retraining.json"


def run(settings: Retrain, job: Job) -> None:
    def tell(validation: Validation) -> None:
        job.progress(validation["step"], model.settings.steps)

    pin, data = read_json(job.input("pin")), read_json(job.input("data"))
    base = retraining.Base(pin["id"], pin["revision"], settings.max_length, settings.prefix)
    model = retraining.untrained(base, data["train"], settings.seed)
    folder, device = job.output("trained").parent, pick_device(settings.device)
    record = {
        "version": retraining.VERSION,
        "base": base.revision,
        "data": digest(data["train"]),
        "seed": settings.seed,
        "settings": model.settings.model_dump(mode="json", exclude_unset=True),
    }
    is_whole = all(any(folder.glob(name)) for name in (_RECORD, "heads.pt", "*.safetensors"))
    with must_fit(f"The training of {settings.retrained}", device):
        if is_whole and read_json(folder / _RECORD) == record:
            job.say("keeping the trained model")
        else:
            retraining.fit(model, device, scratch(folder) / f"{digest(record)}.pt", tell)
            model.save(scratch(folder) / "model")
            write_json(scratch(folder) / "model" / _RECORD, record)
            put_in_place(scratch(folder) / "model", folder, job)
        model.load(folder)
        rows = retraining.paired_tests(model.to(device), data)
        keys = {"assessment": settings.assessment, "model": f"models/{settings.retrained}"}
        job.write(RETRAINED, (keys | row for row in rows))
    shutil.copyfile(folder / _RECORD, job.output("trained"))
