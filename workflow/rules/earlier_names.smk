# These rules have two names. Of each pair, the one that the arguments or the profile name runs.

from layershift.runtime.earlier_releases import asks_for


use rule bag_of_words as baseline


use rule probe_dataset as words


if asks_for(workflow, "baseline", "bag_of_words"):

    ruleorder: baseline > bag_of_words

else:

    ruleorder: bag_of_words > baseline


if asks_for(workflow, "words", "probe_dataset"):

    ruleorder: words > probe_dataset

else:

    ruleorder: probe_dataset > words


if asks_for(workflow, "sample", "sample_together"):

    ruleorder: sample > sample_together

else:

    ruleorder: sample_together > sample
