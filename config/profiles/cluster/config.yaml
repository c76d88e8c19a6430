# Any scheduler. Needs `pip install ".[cluster]"`, and a second profile with the site's
# cluster-generic-submit-cmd, -status-cmd and -cancel-cmd. See docs/cluster.md.
executor: cluster-generic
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
