# Needs `pip install ".[slurm]"`. It sets no resources, so that a site's own profile, with
# its account and partition, can be given beside it. See docs/cluster.md.
executor: slurm
# Else the command passes through one more shell, which would expand a `$` in a path.
slurm-pass-command-as-script: true
jobs: 100
# The most jobs that share the outer folds of one fit.
set-scatter: {fit: 10}
# For the light steps that stay on the submitting machine.
local-cores: 2
retries: 2
latency-wait: 60
keep-going: true
rerun-incomplete: true
scheduler: greedy
