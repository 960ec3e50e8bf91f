import h5py

from layershift.encoding.head import Head
from layershift.stages.assessed_vectors import AssessedVectors
from layershift.stages.embed import reuse
from layershift.stages.embed.model import load_encoder
from layershift.stages.embed.run import embedded
from layershift.stages.job import Job


def run(settings: AssessedVectors, job: Job) -> None:
    encoder = load_encoder(settings, job)
    if head := Head.of(encoder):
        settings = settings.model_copy(update={"pooling": [*settings.pooling, head.pooling]})
    with embedded(settings, job, encoder) as file:
        if head:
            logits = head.logits(file[head.pooling][-1])
            file.create_dataset("logits", data=logits, fletcher32=True)
            file.create_dataset("classes", data=head.labels, dtype=h5py.string_dtype())
    reuse.remove_copies(settings, job)
