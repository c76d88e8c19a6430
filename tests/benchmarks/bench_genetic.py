"""The genetic search with the batched solver as its fitness, and with `cross_val_score(SVC)`.

Both run the same searches on one core, on a simulated table of the paper's size, and neither
scores a chromosome twice. The peer's scores are compared with ours, but ours steer its searches,
so that one borderline person cannot send it down another path with another amount of work.
"""

import sys
import time

import numpy as np
from alzflow.methods.genetic import GeneticSelector
from sklearn.model_selection import cross_val_score
from sklearn.preprocessing import scale
from sklearn.svm import SVC
from threadpoolctl import threadpool_limits

PEOPLE, PATIENTS, FEATURES = 83, 13, 927
GENERATIONS = int(sys.argv[1]) if sys.argv[1:] else 200
TIMINGS = 5
TARGET = 50
LEAST_AGREEMENT = 0.97


class WithScikitLearn(GeneticSelector):
    def fit(self, X, y):
        self.seconds_steering_, self.agreed_ = 0.0, []
        return super().fit(X, y)

    def fitness_on(self, X, labels, trains):
        ours = super().fitness_on(X, labels, trains)
        svc = SVC(C=self.c, gamma=self.gamma, class_weight="balanced" if self.balanced else None)
        folds = [(np.flatnonzero(train), np.flatnonzero(~train)) for train in trains]
        scoring = "balanced_accuracy" if self.balanced else "accuracy"

        def fitness(subsets):
            scores = [
                cross_val_score(svc, X[:, subset], labels, cv=folds, scoring=scoring).mean()
                for subset in subsets
            ]
            start = time.process_time()
            steering = ours(subsets)
            self.agreed_ += list(np.isclose(scores, steering))
            self.seconds_steering_ += time.process_time() - start
            return steering

        return fitness


def seconds(search, features, labels):
    start = time.process_time()
    search.fit(features, labels)
    return time.process_time() - start


def main():
    labels = (np.arange(PEOPLE) < PATIENTS).astype(int)
    features = np.random.default_rng(0).normal(size=(PEOPLE, FEATURES))
    features[:, :3] += labels[:, None]
    features = scale(features)
    print(f"One search of {GENERATIONS} generations; simulated, {PEOPLE} by {FEATURES}")
    passed = True
    for protocol, balanced in (("nested", True), ("published", False)):
        options = {"searches": 1, "generations": (GENERATIONS,) * 2, "balanced": balanced}
        search, peer = GeneticSelector(**options), WithScikitLearn(**options)
        search.fit(features, labels)  # loads the compiled code
        ours = np.median([seconds(search, features, labels) for _ in range(TIMINGS)])
        theirs = seconds(peer, features, labels) - peer.seconds_steering_
        agreement = np.mean(peer.agreed_)
        print(
            f"  {protocol}: {len(peer.agreed_)} chromosomes in {ours:.3f} CPU s against "
            f"{theirs:.1f}: {theirs / ours:.0f} times faster (target {TARGET}); "
            f"the same fitness for {agreement:.1%}"
        )
        passed &= theirs / ours >= TARGET and agreement >= LEAST_AGREEMENT
    return int(not passed)


if __name__ == "__main__":
    with threadpool_limits(1):
        sys.exit(main())
