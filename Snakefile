# corpora -> sample -> embed -> divergence, clustering, geometry -> tables -> report
# annotated corpora -> words -> states -> probe ---------------------^
# corpora -> select -> training_data -> adapt -> evaluate, and the model enters embed like any other

from snakemake.utils import min_version

min_version("9.27")


include: "workflow/rules/common.smk"
include: "workflow/rules/resources.smk"
include: "workflow/rules/corpora.smk"
include: "workflow/rules/embedding.smk"
include: "workflow/rules/measures.smk"
include: "workflow/rules/probing.smk"
include: "workflow/rules/selection.smk"
include: "workflow/rules/adaptation.smk"
include: "workflow/rules/report.smk"


rule all:
    default_target: True
    input:
        OUT / "report.html",


onstart:
    forget_failures(OUT / "logs")


onsuccess:
    print_findings(OUT)


onerror:
    atexit.register(print_failures, OUT / "logs")  # after Snakemake's own last words
