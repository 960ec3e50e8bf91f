"""Running a study's jobs under Snakemake: fingerprints, processes, locks and progress."""
