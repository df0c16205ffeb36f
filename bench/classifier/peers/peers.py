"""Times scikit-learn for the benchmark in the folder above.

peers.py mixture SAMPLES DIM COMPONENTS FEW MANY    prints seconds for an EM iteration
peers.py svm SAMPLES DIM LABELS GAMMA C             prints seconds, and the objective
"""

import sys
import time
import warnings
from collections.abc import Callable

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.mixture import GaussianMixture
from sklearn.svm import SVC


def quickest(runs: int, job: Callable[[], object]) -> float:
    seconds = []
    for _ in range(runs):
        start = time.process_time()
        job()
        seconds.append(time.process_time() - start)
    return min(seconds)


def mixture(samples: np.ndarray, components: int, few: int, many: int) -> None:
    def fit(iterations: int) -> float:
        model = GaussianMixture(
            components, covariance_type="diag", tol=0, max_iter=iterations, init_params="k-means++", random_state=1
        )
        return quickest(2, lambda: model.fit(samples))

    warnings.simplefilter("ignore", ConvergenceWarning)
    print((fit(many) - fit(few)) / (many - few))


def svm(samples: np.ndarray, labels: np.ndarray, gamma: float, cost: float) -> None:
    machine = SVC(gamma=gamma, C=cost)
    print(quickest(3 if len(samples) < 5000 else 1, lambda: machine.fit(samples, labels)))
    coefficients = machine.dual_coef_[0]
    pulls = machine.decision_function(machine.support_vectors_) - machine.intercept_
    print(coefficients @ pulls / 2 - np.abs(coefficients).sum())


def main(job: str, path: str, dim: str, *rest: str) -> None:
    samples = np.fromfile(path, np.float32).reshape(-1, int(dim))
    if job == "mixture":
        mixture(samples, *map(int, rest))
    else:
        svm(samples, np.fromfile(rest[0], bool), float(rest[1]), float(rest[2]))


if __name__ == "__main__":
    main(*sys.argv[1:])
