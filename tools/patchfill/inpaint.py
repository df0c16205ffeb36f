#!/usr/bin/env python3
"""Paint a hole out of photos with four patch inpainters of G'MIC and OpenCV.

    inpaint.py MANIFEST OUT [--held-out]

Takes every second untouched photo of a few sets, from the first or, with --held-out, from
the second, and resamples or crops it. Writes lossless fills, their masks and
OUT/manifest.csv, the same on every run. Held-out fills are also saved at JPEG quality 90
and 75. Needs gmic, numpy and OpenCV with its contrib modules.
"""

import argparse
import csv
import os
import subprocess
import tempfile
from pathlib import Path

import cv2
import numpy as np

# For each set: a short name, how many photos to take, and their longer side.
SETS = {
    "untouched-camera": ("cam", 7, 640),
    "untouched-kodak": ("kodak", 8, 512),
    "micc-f220": ("micc", 34, 500),
    "untouched-nature": ("nat", 40, 440),
    "untouched-urban": ("urban", 7, 600),
}
# G'MIC's commands, for a size of patch and a width of blending; shift-map is OpenCV's.
METHODS = {
    "exemplar": "inpaint[0] [1],{patch}",
    "multiscale": "inpaint_matchpatch[0] [1],0,{patch},10,{blend}",
    "shift-map": "",
    "blended": "inpaint[0] [1],{patch},24,0.5,1,{patch},0,0.02,10,1",
}
# Training has two fills of each photo, and most of those that are hard to find.
TRAINING_TURNS = ["exemplar", "blended", "multiscale", "blended", "exemplar", "shift-map", "blended"]


def read_photos(manifest: Path, first: int) -> dict[str, np.ndarray]:
    with open(manifest, newline="") as file:
        rows = [row for row in csv.DictReader(file) if row["label"] == "0"]
    photos = {}
    for name, (short, count, side) in SETS.items():
        paths = [manifest.parent / row["image"] for row in rows if row["set"] == name][first::2]
        for index, path in enumerate(paths[:count]):
            photo = np.asarray(cv2.imread(str(path)))
            if path.suffix == ".png" and min(photo.shape[:2]) == side:
                photo = photo[:side, :side]
            if (factor := side / max(photo.shape[:2])) < 1:
                photo = cv2.resize(photo, None, fx=factor, fy=factor, interpolation=cv2.INTER_AREA)
            photos[f"{short}{index}"] = np.ascontiguousarray(photo)
    return dict(sorted(photos.items()))


def pick_hole(photo: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """A blob over 1 to 6 % of the photo: of three tries, the one on most detail."""
    height, width = photo.shape[:2]
    detail = np.abs(cv2.Laplacian(cv2.cvtColor(photo, cv2.COLOR_BGR2GRAY), cv2.CV_32F))
    radius = np.sqrt(rng.uniform(0.01, 0.06) * height * width / np.pi)
    angles = np.linspace(0, 2 * np.pi, 14, endpoint=False)
    holes = [np.zeros((height, width), np.uint8) for _ in range(3)]
    for hole in holes:
        centre = rng.uniform(0.2, 0.8, 2) * (width, height)
        stretch = rng.uniform(0.7, 1.4) ** np.array([1, -1])
        rays = np.c_[np.cos(angles), np.sin(angles)] * rng.uniform(0.75, 1.25, (len(angles), 1))
        cv2.fillPoly(hole, [(centre + radius * stretch * rays).astype(np.int32)], (255,))
    return max(holes, key=lambda hole: detail[hole > 0].mean())


def inpaint(photo: np.ndarray, hole: np.ndarray, command: str) -> np.ndarray:
    inside = hole[..., None] > 0
    blanked, filled = np.where(inside, 0, photo).astype(np.uint8), np.zeros_like(photo)
    if not command:
        cv2.xphoto.inpaint(blanked, 255 - hole, filled, cv2.xphoto.INPAINT_SHIFTMAP)
        return np.where(inside, filled, photo)
    with tempfile.TemporaryDirectory() as folder:
        cv2.imwrite(f"{folder}/photo.png", blanked)
        cv2.imwrite(f"{folder}/hole.png", hole)
        words = f"gmic -v -1 srand 1 photo.png hole.png {command} keep[0] round cut 0,255 output out.png".split()
        subprocess.run(words, cwd=folder, env=os.environ | {"OMP_NUM_THREADS": "1"}, check=True, capture_output=True)
        return np.where(inside, np.asarray(cv2.imread(f"{folder}/out.png")), photo)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("manifest", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("--held-out", action="store_true")
    args = parser.parse_args()
    args.out.mkdir(parents=True, exist_ok=True)
    # On several threads the inpainters race, and their fills differ from run to run.
    cv2.setNumThreads(1)
    rng = np.random.default_rng(7 + args.held_out)
    photos = list(read_photos(args.manifest, int(args.held_out)).items())
    photos, turns = (photos, list(METHODS)) if args.held_out else (2 * photos, TRAINING_TURNS)
    with open(args.out / "manifest.csv", "w", newline="") as file:
        rows = csv.writer(file)
        rows.writerow(["set", "image", "label", "mask", "mask_covers", "group", "method"])
        for index, (scene, photo) in enumerate(photos):
            method, hole = turns[index % len(turns)], pick_hole(photo, rng)
            command = METHODS[method].format(patch=rng.choice([7, 9, 9, 11, 11, 13]), blend=rng.choice([3, 5, 7]))
            filled = inpaint(photo, hole, command)
            cv2.imwrite(str(args.out / f"{index}_mask.png"), hole)
            for quality in (None, 90, 75) if args.held_out else (None,):
                name = f"{index}_{quality}.jpg" if quality else f"{index}.png"
                cv2.imwrite(str(args.out / name), filled, [cv2.IMWRITE_JPEG_QUALITY, quality] if quality else [])
                rows.writerow([f"{method}-{quality or 'png'}", name, 1, f"{index}_mask.png", "target", scene, method])


if __name__ == "__main__":
    main()
