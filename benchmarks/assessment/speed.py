"""The time of `layershift.assess` beside that of the model's one pass over the same texts.

python benchmarks/assessment/speed.py
"""

import random
import time

from domains import DISTILBERT, MINILM

import layershift
from layershift.config import Source
from layershift.corpora.texts import TextStream

CASES = [  # short texts, since they make the pass cheapest
    (MINILM, "crisislex-t6-sandy", "crisislex-t6-alberta", 1000),
    (MINILM, "crisislex-t6-sandy", "crisislex-t6-alberta", 10_000),
    (MINILM, "clinc150-val", "clinc150-test", 1000),
    (DISTILBERT, "sst2-test", "tweeteval-test", 1000),
]


def sample(corpus, count):
    texts = list(TextStream(Source(corpus=corpus)))
    return random.Random(0).sample(texts, min(count, len(texts)))


class TimedEncoder(layershift.Encoder):
    seconds = 0.0

    def pool(self, *arguments):
        start = time.perf_counter()
        vectors = super().pool(*arguments)
        self.seconds += time.perf_counter() - start
        return vectors


if __name__ == "__main__":
    assess = layershift.assess
    for model, source, target, count in CASES:
        encoder, labelled, new = TimedEncoder(model), sample(source, 1000), sample(target, count)
        start = time.perf_counter()
        texts, labels = [t.text for t in labelled], [t.label for t in labelled]
        assess(encoder, texts, labels, {"new": [t.text for t in new]})
        rest = time.perf_counter() - start - encoder.seconds
        print(
            f"{model}, 1,000 labelled and {count:,} new texts: the pass takes "
            f"{encoder.seconds:.1f} s, the rest {rest:.1f} s; ratio {rest / encoder.seconds:.2f}"
        )
