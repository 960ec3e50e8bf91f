# Snakemake applies this profile to every run, and it wins over --profile.
# So it holds no cores and no resources.
rerun-incomplete: true
# A result that was only touched, or written again with the same bytes, makes nothing stale.
max-checksum-file-size: 64GB
