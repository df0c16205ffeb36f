#!/usr/bin/env python3
"""Make untouched images from sources that no model was trained on, to count false suspicions.

    unseen.py OUT SET=FOLDER...

Each picture under a FOLDER is saved at up to 1280 px and at half that, and a crop of it too,
as PNG or JPEG by turns. Of pictures with one look, only the first is taken. OUT/manifest.csv
lists them for `pentimento evaluate`.
"""

import argparse
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np
from innocent import jpeg
from make import Row, window, write_manifest

LONGEST, SHORTEST = 1280, 200


def pictures(folder: Path) -> Iterator[np.ndarray]:
    seen = set()
    for path in sorted(folder.rglob("*")):
        if path.suffix not in (".png", ".jpg") or path.is_symlink():
            continue
        picture = cv2.imread(str(path))
        if picture is None or min(picture.shape[:2]) < SHORTEST:
            continue
        thumbnail = cv2.resize(picture[::4, ::4, 1], (6, 6), interpolation=cv2.INTER_AREA)
        look = (thumbnail > thumbnail.mean()).tobytes()
        if look not in seen:
            seen.add(look)
            yield picture


def variants(picture: np.ndarray, rng: np.random.Generator) -> list[np.ndarray]:
    factor = min(1, LONGEST / max(picture.shape[:2]))
    whole = cv2.resize(picture, None, fx=factor, fy=factor, interpolation=cv2.INTER_AREA)
    half = cv2.resize(whole, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    return [whole, half, picture[window(picture.shape, min(640, min(picture.shape[:2]) * 3 // 4), False, rng)]]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("out", type=Path)
    parser.add_argument("sources", nargs="+", metavar="SET=FOLDER")
    args = parser.parse_args()
    args.out.mkdir(parents=True, exist_ok=True)
    rng = np.random.default_rng(0)
    rows: list[Row] = []
    for source in args.sources:
        name, folder = source.split("=", 1)
        for picture in pictures(Path(folder)):
            group = str(len(rows))
            for variant in variants(picture, rng):
                lossless = len(rows) % 2 == 0
                image = f"{name}-{len(rows):04d}.{'png' if lossless else 'jpg'}"
                file = cv2.imencode(".png", variant)[1].tobytes() if lossless else jpeg(variant, int(rng.integers(75, 96)))
                (args.out / image).write_bytes(file)
                rows.append({"set": name, "image": image, "label": "0", "group": group})
    write_manifest(args.out / "manifest.csv", rows)


if __name__ == "__main__":
    main()
