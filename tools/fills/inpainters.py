"""Cheap ways to fill a hole. Each returns a whole picture, of which only the hole is used."""

from collections.abc import Callable

import cv2
import numpy as np
from holes import Rng, log_uniform, smooth_field
from skimage.restoration import inpaint_biharmonic

Inpainter = Callable[[np.ndarray, np.ndarray, Rng], np.ndarray]


def to_bytes(picture: np.ndarray) -> np.ndarray:
    return np.clip(picture + 0.5, 0, 255).astype(np.uint8)


def telea(photo: np.ndarray, hole: np.ndarray, rng: Rng) -> np.ndarray:
    return cv2.inpaint(photo, hole, int(rng.choice([2, 3, 3, 5])), cv2.INPAINT_TELEA)


def navier_stokes(photo: np.ndarray, hole: np.ndarray, rng: Rng) -> np.ndarray:
    return cv2.inpaint(photo, hole, int(rng.choice([2, 3, 3, 5])), cv2.INPAINT_NS)


def biharmonic(photo: np.ndarray, hole: np.ndarray, _rng: Rng) -> np.ndarray:
    return to_bytes(255 * inpaint_biharmonic(photo, hole > 0, channel_axis=-1))


def membrane(photo: np.ndarray, hole: np.ndarray) -> np.ndarray:
    """Laplace's equation, relaxed from coarse to fine."""
    known = (hole == 0).astype(np.float32)
    levels = [(photo * known[..., None], known)]
    while min(levels[-1][1].shape) > 2:
        levels.append((cv2.pyrDown(levels[-1][0]), cv2.pyrDown(levels[-1][1])))
    filled = levels[-1][0] / np.maximum(levels[-1][1], 1e-6)[..., None]
    for total, weight in reversed(levels):
        fixed, values = (weight > 0.5).astype(np.uint8), total / np.maximum(weight, 1e-6)[..., None]
        filled = cv2.resize(filled, weight.shape[::-1])
        for _ in range(8):
            filled = cv2.blur(cv2.copyTo(values, fixed, filled), (3, 3))
    return filled


def harmonic(photo: np.ndarray, hole: np.ndarray, _rng: Rng) -> np.ndarray:
    return to_bytes(membrane(photo, hole))


def blur(photo: np.ndarray, _hole: np.ndarray, rng: Rng) -> np.ndarray:
    if rng.random() < 0.25:
        return cv2.medianBlur(photo, int(rng.choice([11, 15, 25])))
    return cv2.GaussianBlur(photo, (0, 0), log_uniform(rng, 2.5, 12))


def imitation(photo: np.ndarray, hole: np.ndarray, rng: Rng) -> np.ndarray:
    """What a network's fill has in common with others, without a network.

    The scene is plausible and meets the hole's edge, but it is drawn afresh: its finest detail is
    weaker or made up, and it carries the decoder's noise and pattern instead of the camera's.
    """
    height, width = hole.shape
    y, x = np.mgrid[:height, :width].astype(np.float32)
    period = log_uniform(rng, 8, 40)
    dx, dy = (smooth_field(hole.shape, period, rng) * period * rng.uniform(0.03, 0.15) for _ in range(2))
    drawn = cv2.remap(photo.astype(np.float32), x + dx, y + dy, cv2.INTER_CUBIC, borderMode=cv2.BORDER_REFLECT)

    base = cv2.GaussianBlur(drawn, (0, 0), log_uniform(rng, 0.7, 3))
    detail = drawn - base
    strength = cv2.GaussianBlur(np.abs(detail[..., 1]), (0, 0), 3)
    invented = np.roll(detail / (strength[..., None] + 0.5), rng.integers(9, 40, 2), (0, 1)) * strength[..., None]
    drawn = base + rng.uniform(0.1, 0.8) * detail + rng.uniform(0, 0.6) * invented

    noise: np.ndarray = rng.standard_normal(photo.shape, np.float32)
    noise += rng.uniform(0, 2) * rng.standard_normal((height, width, 1), np.float32)
    noise = np.asarray(cv2.GaussianBlur(noise, (0, 0), rng.uniform(0.3, 1)), np.float32)
    if rng.random() < 0.5:
        side = int(rng.choice([2, 4, 8]))
        tile = rng.standard_normal((side, side, 1)) + 0.5 * rng.standard_normal((side, side, 3))
        pattern = np.tile(tile, (height // side + 1, width // side + 1, 1))[:height, :width]
        noise += rng.uniform(0.2, 1) * pattern
    drawn += noise * (log_uniform(rng, 0.1, 0.7) + log_uniform(rng, 0.02, 0.2) * strength[..., None])

    if rng.random() < 0.25:  # Large photos are filled at a lower resolution.
        factor = 1 / rng.uniform(1.5, 4)
        small = cv2.resize(drawn, None, fx=factor, fy=factor, interpolation=cv2.INTER_AREA)
        drawn = cv2.resize(small, (width, height), interpolation=cv2.INTER_CUBIC)
    return to_bytes(drawn)


# Each inpainter, how often it is used, and the largest share of a photo that it is given.
INPAINTERS: dict[str, tuple[Inpainter, float, float]] = {
    "telea": (telea, 0.18, 0.25),
    "navier-stokes": (navier_stokes, 0.18, 0.25),
    "biharmonic": (biharmonic, 0.14, 0.05),
    "harmonic": (harmonic, 0.08, 0.3),
    "blur": (blur, 0.08, 0.15),
    "imitation": (imitation, 0.34, 0.45),
}


def paint_out(photo: np.ndarray, hole: np.ndarray, inpaint: Inpainter, rng: Rng) -> np.ndarray:
    """The photo with its hole filled, sometimes with a feathered edge."""
    left, top, width, height = cv2.boundingRect(hole)
    near = np.s_[max(top - 16, 0) : top + height + 16, max(left - 16, 0) : left + width + 16]
    weight: np.ndarray = (hole[near] > 0).astype(np.float32)
    if inpaint in (blur, imitation) and rng.random() < 0.4:
        weight = cv2.GaussianBlur(weight, (0, 0), rng.uniform(1, 3))
    fill = inpaint(np.ascontiguousarray(photo[near]), np.ascontiguousarray(hole[near]), rng)
    forged = photo.copy()
    forged[near] = to_bytes(weight[..., None] * fill + (1 - weight[..., None]) * photo[near])
    return forged
