"""What the Snakefile needs: which jobs to run, when to rerun them, and how to start them."""
