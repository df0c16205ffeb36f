"""Honest pictures with areas as smooth as a fill: out of focus, wiped by a phone, or drawn.

Noise is added to only some of them. Where every innocent smooth area has noise, a model learns
that the lack of it is a fill, and accuses small copies of photos, portrait modes and drawings.
"""

import cv2
import innocent
import numpy as np
from holes import Rng, blob, box, log_uniform, smooth_field, strokes
from inpainters import to_bytes


def finish(scene: np.ndarray, rng: Rng) -> np.ndarray:
    """The scene clean, noisy, or noisy and then denoised."""
    chance = rng.random()
    if chance < 0.6:
        return to_bytes(scene)
    noisy = innocent.sensor_noise(scene, rng)
    return noisy if chance < 0.8 else innocent.denoise(noisy, rng)


def soften(picture: np.ndarray, sigma: float) -> np.ndarray:
    """A Gaussian blur, worked out at a smaller size where it is wide."""
    picture = picture.astype(np.float32)
    if sigma < 5:
        return cv2.GaussianBlur(picture, (0, 0), sigma)
    small = cv2.GaussianBlur(cv2.resize(picture, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA), (0, 0), sigma / 2)
    return cv2.resize(small, picture.shape[1::-1], interpolation=cv2.INTER_CUBIC)


def over(front: np.ndarray, back: np.ndarray, cover: np.ndarray) -> np.ndarray:
    return back + cover[..., None] * (front - back)


def elsewhere(photo: np.ndarray, rng: Rng) -> np.ndarray:
    """Other things in the same light: the photo turned over, in other tones."""
    other = np.ascontiguousarray(photo[::-1, ::-1]).astype(np.float32)
    return np.clip(other * np.float32(rng.uniform(0.5, 1.3)) + rng.normal(rng.normal(0, 25), 10, 3).astype(np.float32), 0, 255)


def subject(photo: np.ndarray, softest: float, rng: Rng) -> np.ndarray:
    """How far things in front cover each pixel. The background may show only through gaps and in corners."""
    cover = np.zeros(photo.shape[:2], np.uint8)
    chance = rng.random()
    if chance < 0.35:
        shade = soften(photo[..., rng.integers(3)], log_uniform(rng, 2, 12)) * rng.choice([1, -1])
        cover[shade > np.quantile(shade[::4, ::4], rng.uniform(0.3, 0.8))] = 255
    else:
        for _ in range(1 if chance < 0.6 else rng.integers(2, 6)):
            (blob, blob, box, strokes)[rng.integers(4)](cover, rng.uniform(0.08, 0.6 if chance < 0.6 else 0.35), rng)
    return soften(cover, log_uniform(rng, 0.5, softest)) / 255


def portrait(photo: np.ndarray, rng: Rng) -> np.ndarray:
    """A sharp subject before a background that a lens or a phone's portrait mode has blurred."""
    behind = elsewhere(photo, rng)
    if rng.random() < 0.3:
        for _ in range(rng.integers(3, 30)):
            x, y = (rng.random(2) * photo.shape[1::-1]).astype(int).tolist()
            cv2.circle(behind, (x, y), int(rng.integers(1, 5)), rng.uniform(300, 2000, 3).tolist(), -1)
        radius = int(rng.integers(4, 14))
        disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * radius + 1,) * 2).astype(np.float32)
        behind = np.minimum(soften(cv2.filter2D(behind, -1, disc / disc.sum()), 1), 255)
    else:
        behind = soften(behind, log_uniform(rng, 2, 20))
    return finish(over(photo, behind, subject(photo, 8, rng)), rng)


def depth_of_field(photo: np.ndarray, rng: Rng) -> np.ndarray:
    """Sharpness that fades by degrees with the distance from the plane of focus."""
    depth = slope(photo.shape, rng) * rng.uniform(1, 4) + smooth_field(photo.shape, rng.uniform(150, 400), rng) * rng.uniform(0, 0.6)
    defocus = np.abs(depth - np.float32(rng.choice(depth.ravel()))) * np.float32(rng.uniform(1.5, 3))
    scene = photo.astype(np.float32)
    for level, sigma in enumerate((1, 2, 4, 8)):
        scene = over(soften(photo, sigma), scene, np.clip(defocus - level, 0, 1))
    return finish(scene, rng)


def slope(shape: tuple[int, ...], rng: Rng) -> np.ndarray:
    """Values from 0 to 1 that rise along a line, from a point, or as hills do."""
    y, x = np.ogrid[: shape[0], : shape[1]]
    y, x = (y - rng.uniform(0, shape[0])).astype(np.float32), (x - rng.uniform(0, shape[1])).astype(np.float32)
    angle = rng.choice([0, np.pi / 2, rng.uniform(0, 7), rng.uniform(0, 7)])
    kind = rng.random()
    if kind < 0.55:
        values = x * float(np.cos(angle)) + y * float(np.sin(angle))
    elif kind < 0.75:
        values = np.hypot(x, y) ** rng.uniform(1, 2)
    else:
        values = smooth_field(shape, log_uniform(rng, 40, 400), rng)
    return (values - values.min()) / (np.ptp(values) + 1e-6)


def coloured(values: np.ndarray, rng: Rng) -> np.ndarray:
    """Values from 0 to 1 as greys, as a blend of two colours, or by a plot's colour map."""
    kind = rng.random()
    if kind < 0.2:
        return cv2.applyColorMap(to_bytes(255 * values), int(rng.integers(21))).astype(np.float32)
    first, last = rng.uniform(0, 255, (2, 1 if kind < 0.55 else 3)).astype(np.float32) * np.ones(3, np.float32)
    return first + values[..., None] * (last - first)


def gradient(shape: tuple[int, ...], rng: Rng) -> np.ndarray:
    values = slope(shape, rng)
    if rng.random() < 0.2:
        values = values * rng.uniform(1, 4) % 1
    return coloured(values, rng)


def drawn_sky(photo: np.ndarray, rng: Rng) -> np.ndarray:
    """A scene under a sky that is a bare gradient, as a denoiser or a renderer leaves it."""
    height, width = photo.shape[:2]
    ridge = smooth_field((1, width), log_uniform(rng, 10, 300), rng) * rng.choice([0, 3, 20, 40])
    rows = np.arange(height, dtype=np.float32)[:, None]
    ground = np.clip(rows - (rng.uniform(0.1, 0.7) * height + ridge).astype(np.float32), 0, 1)
    if rng.random() < 0.5:
        ground = np.maximum(ground, subject(photo, 1.5, rng))
    top = np.sort(rng.uniform(60, 250, 3))[::-1].astype(np.float32)
    sky = top + (rows / height * rng.uniform(0, 120))[..., None] * rng.uniform(0, 1, 3).astype(np.float32)
    sky = sky + smooth_field(photo.shape, log_uniform(rng, 30, 300), rng)[..., None] * rng.choice([0, 2, 8])
    return finish(over(photo, np.minimum(sky, 255).astype(np.float32), ground), rng)


def studio(photo: np.ndarray, rng: Rng) -> np.ndarray:
    """A product and its soft shadow, on white or before a backdrop."""
    cover = subject(photo, 1.2, rng)
    backdrop = gradient(photo.shape, rng)
    if rng.random() < 0.6:
        backdrop = np.minimum(rng.uniform(225, 265) - backdrop * rng.uniform(0, 0.15), 255)
    shadow = soften(np.roll(cover, rng.integers(-25, 26, 2), (0, 1)), log_uniform(rng, 3, 20))
    return finish(over(photo, backdrop * (1 - rng.uniform(0, 0.7) * shadow[..., None]), cover), rng)


def night(photo: np.ndarray, rng: Rng) -> np.ndarray:
    """Night mode: lamps that glow, and a denoiser that wipes whatever has little contrast."""
    scene = (photo / np.float32(255)) ** rng.uniform(1, 2.2) * rng.uniform(120, 400)
    scene += soften(np.maximum(scene - 180, 0), log_uniform(rng, 5, 25)) * rng.uniform(0, 2)
    scene = innocent.sensor_noise(scene, rng).astype(np.float32)
    sigma = log_uniform(rng, 1.5, 5)
    base = soften(scene, sigma)
    energy = soften((scene - base)[..., 1] ** 2, sigma)
    return to_bytes(over(scene, base, np.maximum(1 - log_uniform(rng, 10, 120) / (energy + 1e-3), 0)))


def render(photo: np.ndarray, rng: Rng) -> np.ndarray:
    """Shaded faces and balls with exact outlines, as in a render, a slide or a map of depths."""
    depths = rng.random() < 0.4
    scene = gradient(photo.shape, rng)
    for _ in range(rng.integers(2, 9)):
        shape = np.zeros(photo.shape[:2], np.uint8)
        (blob, box, strokes)[rng.integers(3)](shape, log_uniform(rng, 0.01, 0.25), rng)
        left, top, width, height = cv2.boundingRect(shape)
        if min(width, height) < 4:
            continue
        near = np.s_[max(top - 8, 0) : top + height + 8, max(left - 8, 0) : left + width + 8]
        cover = soften(shape[near], log_uniform(rng, 0.3, 2)) / 255
        face = photo[near] if not depths and rng.random() < 0.15 else gradient(cover.shape, rng)
        scene[near] = over(face, scene[near], cover)
    if not depths:
        return to_bytes(scene)
    # Stereo matching fails in specks and along edges.
    failed = smooth_field(photo.shape, log_uniform(rng, 2, 12), rng) + smooth_field(photo.shape, 80, rng) > rng.uniform(1, 4)
    return to_bytes(coloured(np.where(failed, 0, scene[..., 1] / 255), rng))


def ramp(photo: np.ndarray, rng: Rng) -> np.ndarray:
    """Nothing but a gradient, perhaps with words on it."""
    picture = finish(gradient(photo.shape, rng), rng)
    return innocent.caption(picture, rng) if rng.random() < 0.4 else picture


def scanned_page(photo: np.ndarray, rng: Rng) -> np.ndarray:
    """A page with a photo on it, under uneven light."""
    page = soften(innocent.screenshot(photo, rng), log_uniform(rng, 0.4, 1.2))
    return finish(page * (rng.uniform(0.9, 1.15) - rng.uniform(0, 0.4) * slope(photo.shape, rng)[..., None]), rng)


# These leave enough of a photo for a hole to be cut in it.
LOOKS = [portrait] * 4 + [depth_of_field, drawn_sky] * 2 + [studio, night]
PICTURES = LOOKS + [render] * 3 + [ramp, ramp, night, scanned_page]
