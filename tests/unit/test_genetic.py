from collections import Counter
from itertools import pairwise
from random import Random

import numpy as np
import pytest
from alzflow.methods.evolution import breed, evolve
from alzflow.methods.genetic import GeneticSelector, stratified_sample
from alzflow.methods.missing import MissingValueFilter
from alzflow.methods.stepwise import StepwiseSelector, eliminate_backward, select_forward
from alzflow.methods.subset_fitness import SubsetFitness, gaussian_kernels
from alzflow.methods.tuning import inner_splits
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.model_selection import cross_val_score
from sklearn.preprocessing import scale
from sklearn.svm import SVC
from sklearn.utils.estimator_checks import parametrize_with_checks
from threadpoolctl import threadpool_limits

seeded = settings(derandomize=True, deadline=None, max_examples=15, database=None)
seeds = st.integers(0, 10**6)
TINY = GeneticSelector(searches=2, size=2, population=4, generations=(2, 3))


def table(seed, n=60, width=40, effect=2.0, n_classes=2):
    """Columns 3 and 7 differ between the classes."""
    labels = np.resize([*range(n_classes), 0], n)
    features = np.random.default_rng(seed).normal(size=(n, width))
    features[:, [3, 7]] += effect * labels[:, None]
    return scale(features), labels


@parametrize_with_checks([TINY, StepwiseSelector(TINY, repeats=1), MissingValueFilter()])
def test_scikit_learn_estimator_checks(estimator, check):
    check(estimator)


@seeded
@given(seeds, st.integers(1, 12), st.sampled_from([0.01, 1, 30]))
def test_kernels_equal_scikit_learns(seed, size, spread):
    rng = np.random.default_rng(seed)
    features = rng.normal(5, spread, (23, 15))
    subsets = np.array([rng.permutation(15)[:size] for _ in range(3)])
    kernels = np.full((3, 23, 23), np.nan)
    gaussian_kernels(features.T.copy(), subsets, kernels)
    expected = [rbf_kernel(features[:, subset], gamma=1) for subset in subsets]
    np.testing.assert_allclose(kernels, expected, atol=1e-9, rtol=0)


@pytest.mark.parametrize("n_classes", [2, 3])
@pytest.mark.parametrize("balanced", [True, False])
def test_fitness_is_cross_val_score_of_svc(n_classes, balanced):
    features, labels = table(0, n=83, effect=1, n_classes=n_classes)
    trains = inner_splits(labels, 3, 0)
    subsets = [tuple(range(first, first + 5)) for first in range(10)]
    fitness = SubsetFitness(features, labels, trains, 2, 0.2, balanced)
    svc = SVC(C=2, gamma=0.2, class_weight="balanced" if balanced else None, break_ties=True)
    options = {
        "cv": [(np.flatnonzero(train), np.flatnonzero(~train)) for train in trains],
        "scoring": "balanced_accuracy" if balanced else "accuracy",
    }
    expected = [cross_val_score(svc, features[:, s], labels, **options).mean() for s in subsets]
    found = fitness(subsets)
    # Within the solvers' tolerance, a person can fall on either side.
    assert np.isclose(found, expected).sum() >= 9
    np.testing.assert_allclose(found, expected, atol=0.025)
    assert found == [fitness([subset])[0] for subset in subsets]


@seeded
@given(seeds, st.integers(1, 6), st.integers(1, 30), st.integers(2, 21))
def test_breeding_keeps_the_best_and_distinct_genes(seed, size, spare, count):
    random, width = Random(seed), size + spare
    parents = [random.sample(range(width), size) for _ in range(count)]
    before = [parent.copy() for parent in parents]
    scores = [random.choice([0, random.random()]) for _ in parents]
    children = breed(parents, scores, width, random)
    assert parents == before
    assert len(children) == count
    assert children[0] == parents[np.argmax(scores)]
    assert all(len(set(child) & set(range(width))) == size for child in children)


def test_breeding_draws_crosses_and_mutates_at_the_stated_rates():
    parents = [list(range(5 * n, 5 * n + 5)) for n in range(20)]
    scores = np.array([0.9, 0.7] + [0.5] * 9 + [0.3] * 9)
    random = Random(0)
    children = [c for _ in range(1000) for c in breed(parents, list(scores), 10**6, random)[1:]]
    origins = Counter(gene // 5 for child in children for gene in child if gene < 100)
    weights = np.maximum(scores - 0.85 * scores.mean(), 0) ** 2
    shares = np.array([origins[n] for n in range(20)]) / origins.total()
    np.testing.assert_allclose(shares, weights / weights.sum(), atol=0.015)
    assert not shares[11:].any()
    # Twenty mutations fall on a hundred genes.
    assert origins.total() / (5 * len(children)) == pytest.approx(0.99**20, abs=0.01)
    mixed = np.mean([len({g // 5 for g in child if g < 100}) > 1 for child in children])
    different_parents = 1 - np.square(shares).sum()
    assert 0.8 < mixed / (10 / 19 * different_parents) < 1


@pytest.mark.parametrize(("goal", "least", "length"), [(0, 4, 4), (2, 4, 30), (1, 1, None)])
def test_a_search_stops_when_it_should_and_scores_no_set_twice(goal, least, length):
    scored = []

    def fitness(subsets):
        scored.extend(subsets)
        return [len({2, 11, 17} & set(subset)) / 3 for subset in subsets]

    run = evolve(fitness, 40, 3, 20, (least, 30), goal, Random(0))
    assert len(run.history) == (length or run.history.index(1) + 1)
    assert len(scored) == len(set(scored))
    assert all(a <= b for a, b in pairwise(run.history))
    assert fitness([run.winner]) == run.history[-1:]


@pytest.mark.parametrize("n_classes", [2, 3])
def test_the_planted_features_lead_and_are_selected(n_classes):
    features, labels = table(1, n=150, n_classes=n_classes)
    search = GeneticSelector(searches=20, generations=(10, 20), sample=60, top=8)
    fitted = StepwiseSelector(search, repeats=2).fit(features, labels)
    assert set(fitted.search_.order_[:2]) == set(fitted.selected_[:2]) == {3, 7}
    assert len(fitted.selected_) <= 3
    assert len(fitted.search_.order_) == 8
    np.testing.assert_array_equal(fitted.transform(features), features[:, sorted(fitted.selected_)])


def test_searches_depend_on_the_seed_and_not_on_threads_or_later_searches():
    features, labels = table(2, effect=0.5)

    def winners(searches, threads, seed=0):
        search = GeneticSelector(searches, generations=(5, 5), sample=40, random_state=seed)
        with threadpool_limits(threads):
            return search.fit(features, labels).winners_.tolist()

    assert winners(3, 1) == winners(6, 2)[:3] != winners(3, 1, seed=1)


def test_features_that_all_fit_in_a_chromosome_are_ranked_by_their_f_statistic():
    features, labels = table(3)
    few = np.column_stack([np.zeros(60), features[:, [0, 3]]])
    assert GeneticSelector(searches=2).fit(few, labels).order_.tolist() == [2, 1, 0]


@seeded
@given(seeds, st.lists(st.integers(1, 400), min_size=2, max_size=4), st.integers(12, 200))
def test_a_sample_has_its_size_and_the_classes_proportions(seed, counts, size):
    rng = np.random.default_rng(seed)
    labels = rng.permutation(np.repeat(range(len(counts)), counts))
    rows = stratified_sample(labels, size, 3, rng)
    assert len(set(rows)) == len(rows) == min(size, len(labels))
    taken, quota = np.bincount(labels[rows]), np.array(counts) * len(rows) / len(labels)
    assert (taken >= np.minimum(counts, 3)).all()
    assert quota.min() < 3 or np.abs(taken - quota).max() < 1


def test_forward_keeps_what_helps_and_backward_drops_what_is_hardly_missed():
    worth = {"a": 0.5, "b": 0.0, "c": 0.007, "d": -0.1, "e": 0.2, "f": 0.006}

    def fitness(subsets):
        return [sum(map(worth.get, subset)) for subset in subsets]

    kept, scores = select_forward(fitness, "abcdef")
    assert kept == list("acef")
    assert scores == pytest.approx([0.5, 0.5, 0.507, 0.407, 0.707, 0.713])
    # Losses add up: either small feature may go, but not both.
    assert eliminate_backward(fitness, kept, 0.01) == (list("ace"), pytest.approx(0.707))
    assert eliminate_backward(fitness, kept, 1)[0] == ["a"]


def test_the_filter_keeps_7_missing_of_103_and_drops_8_and_constants():
    features = np.random.default_rng(0).normal(size=(103, 5))
    features[:7, 1] = features[:8, 2] = features[:, 3] = np.nan
    features[:, 4] = 2
    assert MissingValueFilter().fit(features).get_support(indices=True).tolist() == [0, 1]
    none_pass = MissingValueFilter().fit(features[:, 2:])
    assert not none_pass.usable_.any()
    assert none_pass.get_support(indices=True).tolist() == [0]
