"""The package subspace's fit of L1-2DPPCA in NumPy, for timing.

Takes the side, the rank and the number of iterations as arguments, and float32 samples on
standard input. Prints the seconds of the fit, its bound, and the seconds that the paper's
Kronecker solves would take in as many iterations.
"""

import math
import sys
import time

import numpy as np
from numpy.linalg import cholesky, inv, slogdet, solve

Array = np.ndarray
BLOCK = 32  # samples at a time, which keeps the temporaries in the cache
SHAPE, RATE, ROUNDING = 0.5, 0.1, np.float32(1 / 12)


def trace(m: Array) -> Array:
    return np.einsum("kii->k", m)[:, None, None]


def dot(a: Array, b: Array) -> Array:
    return np.einsum("kij,kij->k", a, b)[:, None, None]


def directions(vectors: Array, rank: int) -> Array:
    rows = vectors.reshape(-1, vectors.shape[-1])
    return np.ascontiguousarray(np.linalg.eigh(rows.T @ rows)[1][:, ::-1][:, :rank])


def outer_rows(loading: Array) -> Array:
    return (loading[:, :, None] * loading[:, None, :]).reshape(len(loading), -1)


class Fit:
    def __init__(self, x: Array, rank: int) -> None:
        self.y, self.rank = x - np.median(x, axis=0), rank
        self.blocks = [slice(k, k + BLOCK) for k in range(0, len(x), BLOCK)]
        self.right = directions(self.y, rank)
        for _ in range(3):
            self.left = directions(self.right.T @ self.y.mT, rank)
            self.right = directions(self.left.T @ self.y, rank)
        self.core = self.left.T @ self.y @ self.right
        self.sigma = float(np.abs(self.y - self.expand(self.core)).mean())
        self.eye = np.eye(rank, dtype=np.float32)
        self.t = np.tile(self.sigma * self.eye, (len(x), 1, 1))
        self.s, self.w = self.t.copy(), np.empty_like(x)
        self.whiten()
        self.update_sigma(sum(self.update_weights(k) for k in self.blocks))

    def expand(self, core: Array) -> Array:
        return ((self.left @ core).reshape(-1, self.rank) @ self.right.T).reshape(len(core), len(self.left), -1)

    def contract(self, full: Array) -> Array:
        return self.left.T @ (full.reshape(-1, len(self.right)) @ self.right).reshape(len(full), -1, self.rank)

    def spread(self, covariance: Array, loading: Array) -> Array:
        return covariance.reshape(len(covariance), -1) @ outer_rows(loading).T

    def covariance(self, w: Array, own: Array, other: Array, other_loading: Array) -> Array:
        load = (w @ self.spread(other, other_loading)[:, :, None])[:, :, 0]
        precision = (load @ outer_rows(own)).reshape(other.shape) + self.sigma * trace(other) * self.eye
        return self.rank * self.sigma * inv(precision)

    def update_posterior(self, k: slice) -> None:
        w, core = self.w[k], self.core[k]
        t = self.covariance(w, self.left, self.s[k], self.right)
        s = self.covariance(w.mT, self.right, t, self.left)
        balance = np.sqrt(trace(s) / trace(t))
        self.t[k], self.s[k] = t * balance, s / balance
        errors = self.y[k] - self.expand(core)
        gradient = self.contract(w * errors) - self.sigma * core
        direction, before = np.zeros_like(core), np.ones_like(balance)
        for last in (False, True):
            steepest = t @ gradient @ s
            slope = dot(gradient, steepest)
            direction, before = steepest + slope / before * direction, slope
            change = self.expand(direction)
            if last:
                step = slope / (dot(w * change, change) + self.sigma * dot(direction, direction))
            else:
                curve = self.contract(w * change) + self.sigma * direction
                step = slope / dot(direction, curve)
                gradient -= step * curve
            core += step * direction

    def update_weights(self, k: slice) -> float:
        psi = self.y[k] - self.expand(self.core[k])
        psi *= psi
        psi += self.spread(self.t[k], self.left)[:, :, None] * self.spread(self.s[k], self.right)[:, None, :]
        psi += ROUNDING
        np.sqrt(psi, out=psi)
        np.reciprocal(psi, out=self.w[k])
        return float(psi.sum())

    def update_sigma(self, roots: float) -> None:
        half, shape = roots / 2, SHAPE + self.y.size / 2
        self.sigma = (half + math.sqrt(half * half + 4 * shape * RATE)) / (2 * shape)

    def solve_rows(self, w: Array, y: Array, core: Array, own: Array, other: Array, loading: Array) -> Array:
        """Solves for the loading that runs along the last axis of w and y."""
        p, q = np.triu_indices(self.rank)
        normal, target = np.zeros((len(p), w.shape[2]), np.float32), np.zeros((self.rank, w.shape[2]), np.float32)
        for k in self.blocks:
            weights = np.ascontiguousarray(w[k])
            flat = weights.reshape(-1, w.shape[2])
            partner = (core[k] @ loading.T).transpose(1, 0, 2).reshape(self.rank, -1)
            pairs = np.empty((len(p), partner.shape[1]), np.float32)
            for i, first in enumerate(np.flatnonzero(p == q)):
                np.multiply(partner[i], partner[i:], out=pairs[first : first + self.rank - i])
            normal += pairs @ flat + own[k][:, p, q].T @ (self.spread(other[k], loading)[:, None, :] @ weights)[:, 0]
            target += partner @ (weights * y[k]).reshape(flat.shape)
        full = np.empty((w.shape[2], self.rank, self.rank), np.float32)
        full[:, p, q] = full[:, q, p] = normal.T
        return solve(full, target.T[:, :, None])[:, :, 0]

    def whiten(self) -> None:
        factor = cholesky((self.core @ self.core.mT + trace(self.s) * self.t).mean(axis=0) / self.rank)
        back = inv(factor)
        self.left, self.core, self.t = self.left @ factor, back @ self.core, back @ self.t @ back.T
        factor = cholesky((self.core.mT @ self.core + trace(self.t) * self.s).mean(axis=0) / self.rank)
        back = inv(factor)
        self.right, self.core, self.s = self.right @ factor, self.core @ back.T, back @ self.s @ back.T
        balance = np.sqrt(np.linalg.norm(self.right) / np.linalg.norm(self.left))
        self.left, self.right = self.left * balance, self.right / balance

    def bound(self, roots: float) -> float:
        """Per pixel, without the terms of ρ's divergence, which are below 1e-5."""
        log_dets = float((slogdet(self.t)[1] + slogdet(self.s)[1]).sum())
        spread = float((trace(self.t) * trace(self.s) + dot(self.core, self.core)).sum())
        divergence = (spread - self.core.size - self.rank * log_dets) / 2
        return -math.log(2 * self.sigma) - (roots / self.sigma + divergence) / self.y.size

    def iterate(self) -> float:
        roots = 0.0
        for k in self.blocks:
            self.update_posterior(k)
            roots += self.update_weights(k)
        self.update_sigma(roots)
        bound = self.bound(roots)
        self.left = self.solve_rows(self.w.mT, self.y.mT, self.core, self.t, self.s, self.right)
        self.right = self.solve_rows(self.w, self.y, self.core.mT, self.s, self.t, self.left)
        self.whiten()
        return bound

    def literal_seconds(self) -> float:
        """Of one sample's equation 15, with the sum over pixels as one matrix product."""
        design, start = np.kron(self.left, self.right).astype(np.float64), time.perf_counter()
        for w, y in zip(self.w[:BLOCK], self.y[:BLOCK]):
            weighted = design.T * w.ravel()
            solve(weighted @ design + self.sigma * np.eye(self.rank**2), weighted @ y.ravel())
        return (time.perf_counter() - start) / BLOCK


def main() -> None:
    side, rank, iterations = map(int, sys.argv[1:])
    x = np.frombuffer(sys.stdin.buffer.read(), "<f4").reshape(-1, side, side)
    best = math.inf
    for _ in range(3):
        start = time.perf_counter()
        fit = Fit(x, rank)
        bounds = [fit.iterate() for _ in range(iterations)]
        best = min(best, time.perf_counter() - start)
    print(best, bounds[-1], fit.literal_seconds() * len(x) * iterations)


if __name__ == "__main__":
    main()
