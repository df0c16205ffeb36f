#!/usr/bin/env python3
"""Make the photos in examples/ from the public-domain ones that scikit-image ships.

    make_examples.py examples
"""

import sys
from pathlib import Path

import cv2
import numpy as np
from skimage import data

Point = tuple[int, int]


def clone(photo: np.ndarray, source: Point, radii: Point, target: Point, degrees: float, scale: float) -> np.ndarray:
    """Paste an ellipse of the photo elsewhere, turned clockwise, with a soft edge."""
    size = (photo.shape[1], photo.shape[0])
    transform = cv2.getRotationMatrix2D(source, -degrees, scale)
    transform[:, 2] += np.subtract(target, source)
    opacity = np.zeros(photo.shape, np.float32)
    cv2.ellipse(opacity, source, radii, 0, 0, 360, (1, 1, 1), -1)
    moved = cv2.warpAffine(cv2.GaussianBlur(opacity, (0, 0), 1.0), transform, size)
    copy = cv2.warpAffine(photo, transform, size, flags=cv2.INTER_CUBIC)
    return np.round(photo + moved * (copy.astype(np.float32) - photo)).astype(np.uint8)


def paint_out(photo: np.ndarray, centre: Point, radii: Point) -> np.ndarray:
    hole = np.zeros(photo.shape[:2], np.uint8)
    cv2.ellipse(hole, centre, radii, 0, 0, 360, (255,), -1)
    return cv2.inpaint(photo, hole, 3, cv2.INPAINT_TELEA)


def main() -> None:
    coins = np.dstack([data.coins()] * 3)
    sky = np.ascontiguousarray(data.hubble_deep_field()[330:810, 280:1000])
    photos = {
        "launch-pad-cloned": clone(data.rocket(), (446, 262), (26, 150), (502, 275), 0, 0.85),
        "galaxies-cloned": clone(sky, (460, 150), (56, 48), (130, 330), -65, 1.0),
        "coins-painted-out": paint_out(coins, (212, 194), (32, 32)),
        "coffee-untouched": data.coffee(),
        "bricks-untouched": np.dstack([data.brick()] * 3),
    }
    for name, photo in photos.items():
        cv2.imwrite(str(Path(sys.argv[1], f"{name}.jpg")), photo[..., ::-1], [cv2.IMWRITE_JPEG_QUALITY, 92])


if __name__ == "__main__":
    main()
