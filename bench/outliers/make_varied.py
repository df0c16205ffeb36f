#!/usr/bin/env python3
"""Make unlabelled collections whose good images vary in ways that could pass for defects.

    make_varied.py DATA OUT

DATA holds collections/ and papers/. OUT gets the images and a manifest, as from make_sets.py.
The product shots are cut from scikit-image's cup and cat (CC0).
"""

import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

import cv2
import numpy as np
import skimage.data
from make_sets import Item, drawn_defect, given, read, rng, write
from PIL import Image

SQUARES = [(300, 300), (400, 400), (600, 600)]
SHAPES = [(400, 400), (600, 600), (640, 480), (600, 400), (450, 600)]
KINDS = ["apple", "car", "cow", "cup", "dog", "horse", "pear", "tomato"]


def whole(image: np.ndarray, odd: bool) -> Item:
    return image, np.full(image.shape[:2], 255 * odd, np.uint8), "judged"


def some(items: list, count: int) -> list:
    return [items[i] for i in rng.permutation(len(items))[:count]]


def on_white(photo: np.ndarray, size: tuple[int, int], share: float) -> np.ndarray:
    """The oval middle of a photo, shifted, turned and lit a little, over a share of the shorter side."""
    zoom = share * min(size) / max(photo.shape[:2])
    photo = cv2.resize(photo.astype(np.float32), None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA)
    middle, solid = (photo.shape[1] // 2, photo.shape[0] // 2), np.zeros(photo.shape[:2], np.uint8)
    cv2.ellipse(solid, middle, (middle[0] - 3, middle[1] - 3), 0, 0, 360, (255,), -1)
    move = cv2.getRotationMatrix2D(middle, rng.uniform(-5, 5), 1)
    move[:, 2] = move[:, 2] + np.array(size) * rng.uniform(0.47, 0.53, 2) - middle
    cover = cv2.warpAffine(cv2.GaussianBlur(solid, (0, 0), 1), move, size)[..., None] / 255
    return cover * cv2.warpAffine(photo, move, size) * rng.uniform(0.88, 1.1) + (1 - cover) * 255


def shots(sizes: list[tuple[int, int]], least: float, most: float) -> Iterator[Item]:
    cup, cat = skimage.data.coffee()[10:395, 75:485, ::-1], skimage.data.chelsea()[:, 60:400, ::-1]
    marked = [drawn_defect(cup.astype(float), rng.uniform(110, 280, 2), 24)[0] for _ in range(3)]
    for i, photo in enumerate([*marked, cat, np.full_like(cup, 255)] + 40 * [cup]):
        yield whole(on_white(photo, some(sizes, 1)[0], rng.uniform(least, most)), i < 5)


def boxed(images: list[np.ndarray], share: float, solid: bool) -> Iterator[Item]:
    for i, clean in enumerate(images):
        image, mask, _ = whole(clean.copy(), False)
        if i < share * len(images):
            w, h = (rng.uniform(0.2, 0.55, 2) * min(mask.shape)).astype(int)
            x, y = rng.integers(mask.shape[1] - w), rng.integers(mask.shape[0] - h)
            mask[y : y + h, x : x + w] = 255
            image[mask > 0] = 255 * rng.integers(2, size=(1 if solid else w * h, 1))
        yield image, mask, "judged"


def resaved(items: Iterable[Item]) -> Iterator[Item]:
    """Four in five images also come at two lower qualities."""
    for image, mask, _ in items:
        yield image, mask, "judged"
        for quality in (85, 75) if rng.random() < 0.8 else ():
            file = cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, quality])[1]
            yield np.asarray(cv2.imdecode(file, cv2.IMREAD_COLOR)), mask, "judged"


def main() -> None:
    data, out = map(Path, sys.argv[1:])

    def views(*kinds: str) -> list[np.ndarray]:
        files = [file for kind in kinds for file in sorted(data.glob(f"papers/eth80/{kind}*.png"))]
        return [view for file in files for view in read(file).reshape(-1, 64, 64, 3)]

    def strays(kind: str) -> list[Item]:
        others = some(views(*(other for other in KINDS if other != kind)), 8)
        return [whole(image, i < 8) for i, image in enumerate(others + some(views(kind), 120))]

    yale = [np.array(Image.open(file).convert("RGB").resize((160, 122))) for file in sorted(data.glob("papers/yale/subject*"))]
    orl = [read(file) for file in sorted(data.glob("papers/orl/s*/*.pgm"))]
    brushes = list(given(data, "toothbrush"))
    good, bad = ([item for item in brushes if item[1].any() == odd] for odd in (False, True))
    sets: dict[str, Iterable[Item]] = {
        "shots-shapes": shots(SHAPES, 0.72, 0.8),
        "shots-zoomed": shots(SQUARES, 0.55, 0.9),
        "yale-noise": boxed(some(yale, len(yale)), 0.15, solid=False),
        "eth-noise": boxed(some(views("horse", "pear"), 150), 0.25, solid=False),
        "orl-boxes": boxed(some(orl, 120), 0.15, solid=True),
        "brush-resaved": resaved(some(good, 40) + some(bad, 5)),
        "cars-strays": strays("car"),
        "tomatoes-strays": strays("tomato"),
        "dogs-strays": strays("dog"),
    }
    write(sets, out)


if __name__ == "__main__":
    main()
