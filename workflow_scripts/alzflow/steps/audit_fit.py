"""Score one method on a share of the permutations."""

from alzflow.comparison.permutations import permute

run = permute
