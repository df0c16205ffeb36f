#!/usr/bin/env python3
"""Make the training data of the fill-trace detector.

    make.py MANIFEST OUT [PHOTO...] [--seed N] [--rounds N]

MANIFEST lists untouched photos (label 0) and fills with masks (label 1, in sets named fill-*);
each PHOTO is one more untouched photo. OUT/manifest.csv lists these as they are, and beside them:

  made-untouched  crops with innocent histories, looks and overlays
  made-plain      crops with areas as smooth as a fill: bokeh, bare skies, backdrops, renders
  made-METHOD     the same with a hole that METHOD filled
  made-neural     the neural fills mirrored, cropped, resampled and compressed
  SET-q90         the neural set after JPEG 90

Whatever is made from a photo keeps its group. OUT/by-inpainter.csv has the same rows, with all
scenes of one neural inpainter as one group, so that training is tested on inpainters that it
has not seen. Every second row of each untouched-* set is left
out, to measure false accusations on. Needs numpy, OpenCV, Pillow and scikit-image.
"""

import argparse
import csv
import zlib
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import cv2
import innocent
import numpy as np
import plain
from holes import Rng, log_uniform, pick_hole
from inpainters import INPAINTERS, paint_out

Row = dict[str, str]
COLUMNS = ["set", "image", "label", "mask", "mask_covers", "group", "method"]
NEURAL_SET = "fill-neural"
SIDE = 384
# A fill that changes its hole by fewer grey levels than this leaves nothing to learn from.
LEAST_CHANGE = 0.8


@dataclass
class Sample:
    set: str
    picture: np.ndarray
    hole: np.ndarray | None = None
    method: str = ""
    # The JPEG quality, or None for one of the usual ways of saving.
    quality: int | None = None


def read_sources(manifest: Path, photos: list[Path]) -> list[Row]:
    with open(manifest, newline="") as file:
        rows = list(csv.DictReader(file))
    position: Counter[str] = Counter()
    kept_out = set()
    for row in rows:
        if row["set"].startswith("untouched-") and position[row["set"]] % 2:
            kept_out.add(row["group"])
        position[row["set"]] += 1
        row.update({key: str((manifest.parent / row[key]).resolve()) for key in ("image", "mask") if row[key]})
    wanted = ("fill-smooth", NEURAL_SET)
    rows = [r for r in rows if r["group"] not in kept_out and (r["label"] == "0" or r["set"].startswith(wanted))]
    for path in photos:
        group = f"{path.stem}-{path.stat().st_size}"
        rows.append({"set": "extra", "image": str(path.resolve()), "label": "0", "group": group})
    return rows


def window(shape: tuple[int, ...], side: int, on_grid: bool, rng: Rng) -> tuple[slice, slice]:
    step = 16 if on_grid else 1
    top, left = (int(rng.integers(0, max(n - side, 0 if on_grid else 7) + 1)) // step * step for n in shape[:2])
    return np.s_[top : top + side, left : left + side]


def turn(picture: np.ndarray, way: int) -> np.ndarray:
    """One of the eight mirror images and quarter turns."""
    return np.ascontiguousarray(np.rot90(picture[:, ::-1] if way >= 4 else picture, way % 4))


def innocent_crop(photo: np.ndarray, rng: Rng) -> np.ndarray:
    """A part of the photo as it might reach a forger."""
    resampled, styled = rng.random() < 0.45, rng.random() < 0.3
    factor = 1.0
    if resampled:
        smallest = min(0.9, 256 / min(photo.shape[:2]))
        factor = rng.uniform(1.05, 2) if rng.random() < 0.2 else log_uniform(rng, smallest, 0.97)
    crop = photo[window(photo.shape, int(SIDE / factor), rng.random() < 0.8, rng)]
    crop = turn(crop[: len(crop) // 16 * 16, : crop.shape[1] // 16 * 16], int(rng.integers(8)))
    if resampled:
        crop = innocent.resample(crop, factor, rng)
    if styled:
        looks = plain.LOOKS if rng.random() < 0.2 else innocent.LOOKS
        crop = looks[rng.integers(len(looks))](crop, rng)
    if rng.random() < 0.04:
        return innocent.compress_hard(crop, rng)
    return innocent.recompress(crop, rng) if (resampled or styled) and rng.random() < 0.5 else crop


def passed_on(sample: Sample, rng: Rng) -> Sample:
    """The sample after what may follow an edit: resizing, a crop off the grid, or hard compression."""
    chance = rng.random()
    if chance < 0.14:
        factor = log_uniform(rng, 0.55, 1.3)
        sample.picture = innocent.resample(sample.picture, factor, rng)
        if sample.hole is not None:
            sample.hole = cv2.resize(sample.hole, sample.picture.shape[1::-1], interpolation=cv2.INTER_NEAREST_EXACT)
    elif chance < 0.24:
        kept = window(sample.picture.shape, SIDE, False, rng)
        sample.picture = sample.picture[kept]
        if sample.hole is not None:
            sample.hole = sample.hole[kept]
    elif chance < (0.36 if sample.hole is None else 0.27):
        sample.picture = innocent.compress_hard(sample.picture, rng)
    return sample


def from_untouched(photo: np.ndarray, rounds: int, rng: Rng) -> Iterator[Sample]:
    names = list(INPAINTERS)
    # Large photos are few, and have more that differs from one crop to the next.
    for _ in range(int(rounds * np.clip(np.sqrt(photo.shape[0] * photo.shape[1]) / 450, 1, 3))):
        crop = innocent_crop(photo, rng)
        if rng.random() < 0.45:
            chance = rng.random()
            if chance < 0.2:
                crop = (innocent.caption, innocent.screenshot)[rng.integers(2)](crop, rng)
            elif chance < 0.26:
                crop = innocent.collage(crop, innocent_crop(photo, rng), rng)
            elif chance < 0.36:
                crop = innocent.glossy(crop, rng)
            yield passed_on(Sample("made-untouched", crop), rng)
            continue
        method = names[rng.choice(len(names), p=[INPAINTERS[name][1] for name in names])]
        inpaint, _, largest = INPAINTERS[method]
        hole = pick_hole(crop, largest, rng)
        forged = paint_out(crop, hole, inpaint, rng)
        if cv2.mean(cv2.absdiff(forged, crop), hole)[1] >= LEAST_CHANGE:
            yield passed_on(Sample(f"made-{method}", forged, hole, method), rng)


def plain_pictures(photo: np.ndarray, rounds: int, rng: Rng) -> Iterator[Sample]:
    for _ in range(rounds // 4):
        crop = photo[window(photo.shape, SIDE, False, rng)]
        picture = plain.PICTURES[rng.integers(len(plain.PICTURES))](turn(crop, int(rng.integers(8))), rng)
        yield passed_on(Sample("made-plain", picture), rng)
    # A small copy of a large photo has lost its noise, and shows real bokeh beside its subject.
    for _ in range(rounds if min(photo.shape[:2]) > 3 * SIDE else 0):
        side = int(min(photo.shape[:2]) * rng.uniform(0.4, 1))
        small = innocent.resample(photo[window(photo.shape, side, False, rng)], SIDE / side, rng)
        yield passed_on(Sample("made-plain", turn(small, int(rng.integers(8)))), rng)


def from_neural(photo: np.ndarray, hole: np.ndarray, method: str, rounds: int, rng: Rng) -> Iterator[Sample]:
    for way in range(2 * rounds):
        kept = window(photo.shape, SIDE, True, rng)
        if hole[kept].any():
            yield passed_on(Sample("made-neural", turn(photo[kept], way % 8), turn(hole[kept], way % 8), method), rng)


def samples(row: Row, rounds: int, rng: Rng) -> Iterator[Sample]:
    photo = np.asarray(cv2.imread(row["image"]))
    hole = cv2.imread(row["mask"], cv2.IMREAD_GRAYSCALE) if row["label"] == "1" else None
    if row["set"] == NEURAL_SET:
        yield Sample(f"{NEURAL_SET}-q90", photo, hole, row["method"], 90)
    if hole is None:
        yield from from_untouched(photo, rounds, rng)
        yield from plain_pictures(photo, rounds, rng)
    elif row["set"] == NEURAL_SET:
        yield from from_neural(photo, hole, row["method"], rounds, rng)


def save(sample: Sample, out: Path, stem: str, rng: Rng) -> Row:
    """Write the sample. The format is drawn alike for both labels, so it says nothing about them."""
    if sample.quality is None and rng.random() < 0.42:
        name, file = f"{stem}.png", cv2.imencode(".png", sample.picture)[1].tobytes()
    else:
        quality = sample.quality or int(rng.triangular(60, 92, 100))
        name, file = f"{stem}.jpg", innocent.jpeg(sample.picture, quality, not sample.quality and rng.random() < 0.25)
    (out / name).write_bytes(file)
    row = {"set": sample.set, "image": name, "label": "0", "method": sample.method}
    if sample.hole is not None:
        row |= {"label": "1", "mask": f"{stem}_mask.png", "mask_covers": "target"}
        cv2.imwrite(str(out / row["mask"]), sample.hole)
    return row


def make_from(out: Path, seed: int, rounds: int, index: int, source: Row) -> list[Row]:
    """The source's row, and those of the samples that were made from it and saved."""
    rng = np.random.default_rng([seed, zlib.crc32(Path(source["image"]).read_bytes())])
    made = enumerate(samples(source, rounds, rng))
    return [source, *(save(sample, out, f"{index:04d}_{n:02d}", rng) | {"group": source["group"]} for n, sample in made)]


def by_inpainter(rows: list[Row]) -> list[Row]:
    """The rows with a set for each neural inpainter, and one group for all the scenes that it filled."""
    neural = [row for row in rows if row["set"] == NEURAL_SET and row["label"] == "1"]
    merged: dict[str, str] = {}
    for method in sorted({row["method"] for row in neural}):
        scenes = {row["group"] for row in neural if row["method"] == method}
        linked = {merged[scene] for scene in scenes if scene in merged}
        merged |= dict.fromkeys(scenes | {scene for scene, name in merged.items() if name in linked}, method)
    changed = []
    for row in rows:
        suffix = f":{row['method']}" if row["set"].startswith(NEURAL_SET) and row["label"] == "1" else ""
        changed.append(row | {"set": row["set"] + suffix, "group": merged.get(row["group"], row["group"])})
    return changed


def write_manifest(path: Path, rows: list[Row]) -> None:
    with open(path, "w", newline="") as file:
        writer = csv.DictWriter(file, COLUMNS, lineterminator="\n")
        writer.writeheader()
        writer.writerows(rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("manifest", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("photos", type=Path, nargs="*")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--rounds", type=int, default=8, help="samples made from each small photo")
    args = parser.parse_args()
    args.out.mkdir(parents=True, exist_ok=True)
    sources = read_sources(args.manifest, args.photos)
    with ProcessPoolExecutor(initializer=cv2.setNumThreads, initargs=(1,)) as pool:
        made = pool.map(partial(make_from, args.out, args.seed, args.rounds), range(len(sources)), sources)
        rows = [row for some in made for row in some]
    write_manifest(args.out / "manifest.csv", rows)
    write_manifest(args.out / "by-inpainter.csv", by_inpainter(rows))


if __name__ == "__main__":
    main()
