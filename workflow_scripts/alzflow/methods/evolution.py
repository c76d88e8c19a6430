"""One genetic search for a small set of features."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from random import Random
from statistics import fmean

# Distinct feature numbers.
Chromosome = list[int]
Fitness = Callable[[Sequence[tuple[int, ...]]], Sequence[float]]

# A chromosome with less than this share of the mean fitness has no offspring.
FERTILE_SHARE = 0.85


@dataclass(frozen=True)
class Evolution:
    """`winner` is sorted, and `history` has the best fitness of each generation."""

    winner: tuple[int, ...]
    history: list[float]


def evolve(
    fitness: Fitness,
    n_features: int,
    size: int,
    population: int,
    generations: Sequence[int],
    goal: float,
    random: Random,
) -> Evolution:
    """Stop at the `goal`, within the least and most `generations`. No set is scored twice."""
    if n_features <= size:
        everything = tuple(range(n_features))
        return Evolution(everything, list(fitness([everything])))
    least, most = generations
    chromosomes = [random.sample(range(n_features), size) for _ in range(population)]
    known: dict[tuple[int, ...], float] = {}
    history = []
    while True:
        sets = [tuple(sorted(chromosome)) for chromosome in chromosomes]
        if new := [genes for genes in dict.fromkeys(sets) if genes not in known]:
            known.update(zip(new, fitness(new), strict=True))
        scores = [known[genes] for genes in sets]
        history.append(max(scores))
        if len(history) >= most or (len(history) >= least and history[-1] >= goal):
            return Evolution(sets[scores.index(history[-1])], history)
        chromosomes = breed(chromosomes, scores, n_features, random)


def breed(
    parents: Sequence[Chromosome], scores: Sequence[float], n_features: int, random: Random
) -> list[Chromosome]:
    """The next generation: drawn by fitness, half crossed, mutated, and led by the best parent."""
    count, size = len(parents), len(parents[0])
    floor = FERTILE_SHARE * fmean(scores)
    weights = [(score - floor) ** 2 if score > floor else 0.0 for score in scores]
    drawn = random.choices(parents, weights if any(weights) else None, k=count)
    children = [parent.copy() for parent in drawn]
    # Several times quicker than `randrange`, which would show beside a fit.
    uniform = random.random
    for pair in range(count // 4):
        one, other = children[-1 - 2 * pair], children[-2 - 2 * pair]
        for at in range(1 + int(uniform() * (size - 1)), size):
            if one[at] not in other and other[at] not in one:
                one[at], other[at] = other[at], one[at]
    for _ in range(count):
        child = children[int(uniform() * count)]
        while (gene := int(uniform() * n_features)) in child:
            pass
        child[int(uniform() * size)] = gene
    children[0] = parents[scores.index(max(scores))]
    return children
