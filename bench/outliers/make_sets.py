#!/usr/bin/env python3
"""Make harder collections from the given ones, by turning, shifting, bending and relighting.

    make_sets.py DATA OUT

DATA holds collections/manifest.csv. OUT gets the images and a manifest with the same columns.
The textures are scikit-image's brick, grass and gravel (CC0), with drawn defects.
"""

import csv
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path

import cv2
import numpy as np
import skimage.data

SIDE = 256
Pair = tuple[np.ndarray, np.ndarray]  # an image and its mask
Item = tuple[np.ndarray, np.ndarray, str]  # the same, and its role
rng = np.random.default_rng(1)


def read(path: Path, flags: int = cv2.IMREAD_COLOR) -> np.ndarray:
    image = cv2.imread(str(path), flags)
    if image is None:
        sys.exit(f"cannot read {path}")
    return image


def given(data: Path, name: str) -> Iterator[Item]:
    folder = data / "collections"
    with open(folder / "manifest.csv", newline="") as manifest:
        for row in csv.DictReader(manifest):
            if row["set"] == name and (row["mask"] or row["label"] == "0"):
                image = read(folder / row["image"])
                mask = read(folder / row["mask"], cv2.IMREAD_GRAYSCALE) if row["mask"] else 0 * image[..., 0]
                yield image, mask, row["role"]


def field(cells: int, side: int = SIDE) -> np.ndarray:
    """Smooth noise with a deviation of about 1."""
    return cv2.resize(rng.normal(size=(cells, cells)).astype(np.float32), (side, side), interpolation=cv2.INTER_CUBIC)


def relight(image: np.ndarray, gain: float) -> np.ndarray:
    light = 1 + rng.uniform(-gain, gain) + gain / 4 * field(2, len(image))
    return np.clip(image * light[..., None], 0, 255)


def move(planes: list[np.ndarray], degrees: float, shift: float, scale: float, bend: float = 0) -> list[np.ndarray]:
    angle, zoom = np.radians(rng.uniform(-degrees, degrees)), scale * rng.uniform(0.97, 1.03)
    y, x = np.mgrid[:SIDE, :SIDE] - SIDE / 2 + rng.uniform(-shift, shift, (2, 1, 1))
    u = (np.cos(angle) * x - np.sin(angle) * y) / zoom + SIDE / 2 + bend * field(4)
    v = (np.sin(angle) * x + np.cos(angle) * y) / zoom + SIDE / 2 + bend * field(4)
    maps = u.astype(np.float32), v.astype(np.float32)
    return [cv2.remap(plane, *maps, cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE) for plane in planes]


def posed(degrees: float, shift: float, scale: float, bend: float = 0) -> Callable[[np.ndarray, np.ndarray], Pair]:
    def change(image: np.ndarray, mask: np.ndarray) -> Pair:
        image, mask = move([image, mask], degrees, shift, scale, bend)
        return relight(image, 0.15), mask

    return change


def texture(source: np.ndarray, degrees: float) -> np.ndarray:
    turn = cv2.getRotationMatrix2D((256, 256), rng.uniform(-degrees, degrees), rng.uniform(0.95, 1.05))
    turn[:, 2] = turn[:, 2] - rng.uniform(40, 216, 2)
    crop = cv2.warpAffine(source, turn, (SIDE, SIDE), flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REFLECT)
    return crop[..., None] * np.array([0.75, 0.9, 1.0])


def on_clutter(image: np.ndarray, mask: np.ndarray) -> Pair:
    bright = image.max(axis=2) > 60
    solid = cv2.dilate(bright.astype(np.float32), np.ones((5, 5), np.uint8))
    image, mask, solid = move([image, mask, cv2.copyMakeBorder(solid[:-1], 0, 1, 0, 0, cv2.BORDER_CONSTANT)], 180, 16, 0.85)
    ground = texture([skimage.data.gravel, skimage.data.grass][rng.integers(2)](), 180) * rng.uniform(0.2, 0.6, 3)
    return relight(solid[..., None] * image + (1 - solid[..., None]) * ground, 0.1), mask


def drawn_defect(image: np.ndarray, centre: np.ndarray, size: float) -> Pair:
    """A scratch, a stain, a hole or a smear."""
    mask, kind = np.zeros(image.shape[:2], np.uint8), rng.integers(4)
    axes = (int(3 * size), 1) if kind == 0 else (int(size * rng.uniform(1, 1.6)), int(size * rng.uniform(0.7, 1)))
    cv2.ellipse(mask, (int(centre[0]), int(centre[1])), axes, rng.uniform(0, 180), 0, 360, (255,), -1)
    paint = [0.3 * image + 170, image * np.array([0.95, 0.75, 0.9]), 0.25 * image, cv2.GaussianBlur(image, (0, 0), 5) + 25]
    cover = cv2.GaussianBlur(mask, (0, 0), 0.8)[..., None] / 255
    return cover * paint[kind] + (1 - cover) * image, mask


def textures(source: np.ndarray, degrees: float) -> Iterator[Item]:
    for i in range(140):
        image, mask = texture(source, degrees), np.zeros((SIDE, SIDE), np.uint8)
        if i >= 110:
            image, mask = drawn_defect(image, rng.uniform(20, SIDE - 20, 2), 11)
        yield relight(image, 0.08), mask, "reference" if i < 80 else "judged"


def marked_cows(data: Path) -> Iterator[Item]:
    cows = list(given(data, "cows-strays"))
    for i, k in enumerate(rng.permutation(len(cows))):
        image, mask, _ = cows[k]
        if i >= 115:
            image, mask = drawn_defect(image.astype(float), rng.uniform(52, 76, 2), 6)
        yield image, mask, "reference" if i < 90 else "judged"


def write(sets: Mapping[str, Iterable[Item]], out: Path) -> None:
    rows = [["set", "image", "label", "mask", "role"]]
    for name, items in sets.items():
        (out / name).mkdir(parents=True, exist_ok=True)
        for i, (image, mask, role) in enumerate(items):
            stem, odd = f"{name}/{i:03}", bool(mask.any())
            cv2.imwrite(f"{out}/{stem}.jpg", np.clip(image, 0, 255).astype(np.uint8), [cv2.IMWRITE_JPEG_QUALITY, 92])
            if odd:
                cv2.imwrite(f"{out}/{stem}_mask.png", mask)
            rows.append([name, f"{stem}.jpg", str(int(odd)), f"{stem}_mask.png" if odd else "", role])
    with open(out / "manifest.csv", "w", newline="") as manifest:
        csv.writer(manifest).writerows(rows)


def main() -> None:
    data, out = map(Path, sys.argv[1:])

    def changed(name: str, change: Callable[[np.ndarray, np.ndarray], Pair]) -> Iterator[Item]:
        return ((*change(image, mask), role) for image, mask, role in given(data, name))

    def judged_only(name: str, change: Callable[[np.ndarray, np.ndarray], Pair]) -> Iterator[Item]:
        for image, mask, role in given(data, name):
            yield (*change(image, mask), role) if role == "judged" else (image, mask, role)

    sets = {
        "brush-turned": changed("toothbrush", posed(180, 20, 0.85)),
        "brush-clutter": changed("toothbrush", on_clutter),
        "brush-bent": changed("toothbrush", posed(8, 10, 0.95, bend=3)),
        "brush-drifted": judged_only("toothbrush", posed(2, 5, 1)),
        "bottle-turned": changed("bottle", posed(180, 16, 0.85)),
        "mixed-turned": changed("bottle-mixed", posed(180, 16, 0.85)),
        "brick": textures(skimage.data.brick(), 5),
        "grass": textures(skimage.data.grass(), 180),
        "gravel": textures(skimage.data.gravel(), 180),
        "cows-marked": marked_cows(data),
    }
    write(sets, out)


if __name__ == "__main__":
    main()
