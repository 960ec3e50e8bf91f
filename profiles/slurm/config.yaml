# Runs each job through Slurm. `layershift init --profile slurm` gives you a copy to edit.
executor: slurm
jobs: 50
cores: 16  # the most that one job asks for
retries: 2  # each attempt asks for more memory and time
latency-wait: 60

# The jobs that run a model or a measure estimate their own memory, time and threads, and with
# `embed: {device: cuda}` in the study those that run a model ask for a GPU. These are for the rest.
default-resources:
  mem_mb: 3000 * attempt
  runtime: 30 * attempt
  # slurm_account: my-project
  # slurm_partition: cpu

# set-resources:
#   embed: &gpu {slurm_partition: gpu}
#   embed_shard: *gpu
#   states: *gpu
#   select: *gpu
#   adapt: *gpu
#   evaluate: *gpu

# On a cluster without an accounting database:
# slurm-status-command: squeue
# slurm-no-account: true
