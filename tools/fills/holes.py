"""The shapes that people paint over: blobs, boxes, brush strokes and wires."""

import cv2
import numpy as np

Rng = np.random.Generator


def log_uniform(rng: Rng, low: float, high: float) -> float:
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))


def smooth_field(shape: tuple[int, ...], period: float, rng: Rng) -> np.ndarray:
    """Random values of about unit size that change over `period` pixels."""
    height, width = shape[:2]
    coarse = rng.standard_normal((int(height / period) + 2, int(width / period) + 2), np.float32)
    return cv2.resize(coarse, (width, height), interpolation=cv2.INTER_CUBIC)


def blob(hole: np.ndarray, share: float, rng: Rng) -> None:
    corners = int(rng.integers(7, 40))
    angles = np.linspace(0, 2 * np.pi, corners, endpoint=False) + rng.uniform(0, 1)
    reach = 1 + rng.uniform(0, 0.3) * rng.uniform(-1, 1, corners) * min(1, 14 / corners)
    for lobes in (2, 3):
        reach += rng.uniform(0, 0.2) * np.sin(lobes * angles + rng.uniform(0, 7))
    stretch = log_uniform(rng, 0.55, 1.8) ** np.array([1, -1])
    rays = np.c_[np.cos(angles), np.sin(angles)] * reach[:, None] * stretch
    centre = rng.uniform(0.1, 0.9, 2) * hole.shape[::-1]
    cv2.fillPoly(hole, [(centre + np.sqrt(share * hole.size / np.pi) * rays).astype(np.int32)], 255)


def box(hole: np.ndarray, share: float, rng: Rng) -> None:
    half = np.sqrt(share * hole.size) / 2 * log_uniform(rng, 0.5, 2) ** np.array([1, -1])
    centre = rng.uniform(0.2, 0.8, 2) * hole.shape[::-1]
    (left, top), (right, bottom) = np.maximum(centre - half, 0).astype(int), (centre + half).astype(int)
    hole[top:bottom, left:right] = 255


def strokes(hole: np.ndarray, share: float, rng: Rng) -> None:
    width = int(np.clip(np.sqrt(share * hole.size) * rng.uniform(0.2, 0.5), 10, 90))
    steps = rng.normal(0, share * hole.size / width / 4, (5, 2))
    path = rng.uniform(0.2, 0.8, 2) * hole.shape[::-1] + np.cumsum(steps, 0) - steps[0]
    cv2.polylines(hole, [path.astype(np.int32)], False, 255, width)


def wire(hole: np.ndarray, _share: float, rng: Rng) -> None:
    along = np.linspace(0, 1, 24)
    across = np.interp(along, [0, 1], rng.uniform(0.1, 0.9, 2)) + rng.uniform(0, 0.4) * along * (1 - along)
    path = np.c_[along, across][:, :: rng.choice([1, -1])] * hole.shape[::-1]
    cv2.polylines(hole, [path.astype(np.int32)], False, 255, int(rng.integers(5, 13)))


def pick_hole(photo: np.ndarray, largest: float, rng: Rng) -> np.ndarray:
    """A mask of up to `largest` of the photo: half the time on detail, as an object is, else anywhere."""
    draw = (blob, box, strokes, wire)[rng.choice(4, p=[0.62, 0.1, 0.2, 0.08])]
    share = log_uniform(rng, 0.012, largest)
    holes = [np.zeros(photo.shape[:2], np.uint8) for _ in range(rng.choice([1, 3]))]
    for hole in holes:
        draw(hole, share, rng)
    detail = cv2.convertScaleAbs(cv2.Laplacian(photo[..., 1], cv2.CV_16S))
    return max(holes, key=lambda hole: cv2.mean(detail, hole)[0])
