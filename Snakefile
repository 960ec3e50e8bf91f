# corpora -> sample -> embed -> explain, divergence, clustering, geometry -> tables -> report, figures
# annotated corpora -> probe_dataset -> states -> probe --------------------^
# corpora -> assessed_texts -> assessed_vectors -> assess, whose labels can enter training_data
# corpora -> select -> training_data -> adapt -> evaluate, and the model enters embed like any other

from snakemake.utils import min_version

min_version("9.27")


include: "workflow/rules/common.smk"
include: "workflow/rules/corpora.smk"
include: "workflow/rules/embedding.smk"
include: "workflow/rules/checks.smk"
include: "workflow/rules/measures.smk"
include: "workflow/rules/probing.smk"
include: "workflow/rules/assessment.smk"
include: "workflow/rules/selection.smk"
include: "workflow/rules/adaptation.smk"
include: "workflow/rules/report.smk"
include: "workflow/rules/targets.smk"
include: "workflow/rules/earlier_names.smk"


rule all:
    default_target: True
    input:
        RESULTS,


onstart:
    hooks.on_start(plan, workflow)


onsuccess:
    hooks.on_success(plan, workflow)


onerror:
    hooks.on_error(plan)
