# Plain Snakemake reads this by itself. Its own default solves a linear program to choose each job.
scheduler: greedy
