"""What happens to honest photos. None of it may be taken for a fill."""

import io
import string

import cv2
import numpy as np
from holes import Rng, blob, log_uniform, smooth_field
from inpainters import to_bytes
from PIL import Image

INTERPOLATIONS = [cv2.INTER_AREA, cv2.INTER_LINEAR, cv2.INTER_CUBIC, cv2.INTER_LANCZOS4]


def resample(picture: np.ndarray, factor: float, rng: Rng) -> np.ndarray:
    how = cv2.INTER_AREA if factor < 0.5 else int(rng.choice(INTERPOLATIONS[factor > 1 :]))
    return cv2.resize(picture, None, fx=factor, fy=factor, interpolation=how)


def jpeg(picture: np.ndarray, quality: int, full_chroma: bool = False) -> bytes:
    sampling = cv2.IMWRITE_JPEG_SAMPLING_FACTOR_444 if full_chroma else cv2.IMWRITE_JPEG_SAMPLING_FACTOR_420
    options = [cv2.IMWRITE_JPEG_QUALITY, quality, cv2.IMWRITE_JPEG_SAMPLING_FACTOR, sampling]
    return cv2.imencode(".jpg", picture, options)[1].tobytes()


def decode(file: bytes) -> np.ndarray:
    return np.asarray(cv2.imdecode(np.frombuffer(file, np.uint8), cv2.IMREAD_COLOR))


def recompress(photo: np.ndarray, rng: Rng) -> np.ndarray:
    return decode(jpeg(photo, int(rng.integers(65, 98)), rng.random() < 0.25))


def compress_hard(photo: np.ndarray, rng: Rng) -> np.ndarray:
    """A poor JPEG, or WebP, which wipes plain blocks clean as HEIC does."""
    if rng.random() < 0.25:
        return decode(jpeg(photo, int(rng.integers(25, 60))))
    file = io.BytesIO()
    Image.fromarray(photo[..., ::-1]).save(file, "WEBP", quality=int(rng.integers(40, 95)), method=1)
    return decode(file.getvalue())


def sensor_noise(scene: np.ndarray, rng: Rng) -> np.ndarray:
    grain: np.ndarray = cv2.GaussianBlur(rng.standard_normal(scene.shape, np.float32), (0, 0), rng.uniform(0.5, 1.2))
    grain += rng.standard_normal((*scene.shape[:2], 1), np.float32)
    return to_bytes(scene + log_uniform(rng, 0.4, 3) * grain)


def bokeh(photo: np.ndarray, rng: Rng) -> np.ndarray:
    """A sharp subject before a background that is out of focus."""
    subject = np.zeros(photo.shape[:2], np.uint8)
    blob(subject, rng.uniform(0.1, 0.5), rng)
    sharp = cv2.GaussianBlur(subject.astype(np.float32) / 255, (0, 0), log_uniform(rng, 1, 16))[..., None]
    background = cv2.GaussianBlur(photo.astype(np.float32), (0, 0), log_uniform(rng, 1.5, 8))
    return sensor_noise(sharp * photo + (1 - sharp) * background, rng)


def sky(photo: np.ndarray, rng: Rng) -> np.ndarray:
    """A clear or hazy sky behind the darker part of the scene."""
    shade = cv2.GaussianBlur(photo[..., 0], (0, 0), 2)
    open_air = (shade > np.quantile(shade, rng.uniform(0.5, 0.9))).astype(np.float32)
    weight = cv2.GaussianBlur(open_air, (0, 0), 0.7)[..., None]
    colour = np.sort(rng.uniform(110, 250, 3))[::-1].astype(np.float32)
    haze = smooth_field(photo.shape, rng.uniform(80, 400), rng)[..., None] * rng.uniform(1, 12)
    return sensor_noise(weight * (colour + haze) + (1 - weight) * photo, rng)


def glossy(photo: np.ndarray, rng: Rng) -> np.ndarray:
    """Things without a texture, such as balloons, skin and paintwork. Unlike a fill, each has an outline."""
    scene = photo.astype(np.float32)
    y, x = np.mgrid[: photo.shape[0], : photo.shape[1]].astype(np.float32)
    centre, colour = rng.uniform(0.2, 0.8, 2) * photo.shape[1::-1], rng.uniform(0, 280, 3)
    for _ in range(rng.integers(1, 6)):
        radii = log_uniform(rng, 14, 60) * log_uniform(rng, 0.6, 1.6) ** np.array([1, -1])
        centre += rng.normal(0, radii)
        u, v = (x - float(centre[0])) / float(radii[0]), (y - float(centre[1])) / float(radii[1])
        u += rng.uniform(-0.6, 0.6) * v
        distance = u**2 + v**2 + rng.uniform(0, 0.2) * smooth_field(photo.shape, radii.max(), rng)
        cover = cv2.GaussianBlur((distance < 1).astype(np.float32), (0, 0), rng.uniform(0.5, 1.3))[..., None]
        colour = rng.uniform(0, 280, 3) if rng.random() < 0.4 else colour * rng.uniform(0.75, 1.25, 3)
        shade = 1 - rng.uniform(0, 0.4) * distance + rng.normal(0, 0.15) * u + rng.normal(0, 0.15) * v
        shade += rng.uniform(0, 0.1) * smooth_field(photo.shape, radii.min(), rng)
        glint = np.exp(-np.minimum(((u + 0.3) ** 2 + (v + 0.4) ** 2) / log_uniform(rng, 0.003, 0.2), 30))
        surface = shade[..., None] * colour.astype(np.float32) + rng.uniform(0, 150) * glint[..., None]
        scene += cover * (np.clip(surface, 0, 255) - scene)
    lit = sensor_noise(scene, rng)
    return denoise(lit, rng) if rng.random() < 0.4 else lit


def misexpose(photo: np.ndarray, rng: Rng) -> np.ndarray:
    """Blown highlights or blocked shadows."""
    gain = rng.uniform(1.2, 2.2)
    return to_bytes(photo * np.float32(gain) - rng.choice([0, 90]) * (gain - 1))


def denoise(photo: np.ndarray, rng: Rng) -> np.ndarray:
    """A phone's finish: plain areas wiped clean, edges sharpened."""
    clean = photo
    for _ in range(rng.integers(1, 3)):
        clean = cv2.bilateralFilter(clean, 7, rng.uniform(10, 40), 3)
    amount = rng.uniform(0, 1)
    return cv2.addWeighted(clean, 1 + amount, cv2.GaussianBlur(clean, (0, 0), 1.2), -amount, 0)


def monochrome(photo: np.ndarray, _rng: Rng) -> np.ndarray:
    return cv2.cvtColor(cv2.cvtColor(photo, cv2.COLOR_BGR2GRAY), cv2.COLOR_GRAY2BGR)


def grade(photo: np.ndarray, rng: Rng) -> np.ndarray:
    """Stronger colours, another tone curve, a vignette and sharpening."""
    grey = monochrome(photo, rng).astype(np.float32)
    graded = 255 * (np.clip(grey + rng.uniform(0.7, 2) * (photo - grey), 0, 255) / 255) ** log_uniform(rng, 0.6, 1.5)
    y, x = (np.linspace(-1, 1, n, dtype=np.float32) ** 2 for n in photo.shape[:2])
    graded *= 1 - rng.uniform(0, 0.3) * (y[:, None, None] + x[:, None])
    return to_bytes(graded + rng.uniform(0, 1.2) * (graded - cv2.GaussianBlur(graded, (0, 0), 1)))


def straighten(photo: np.ndarray, rng: Rng) -> np.ndarray:
    """A slight turn, which leaves some places sharper than others."""
    height, width = photo.shape[:2]
    turn = cv2.getRotationMatrix2D((width / 2, height / 2), rng.normal(0, 2), 1)
    how = int(rng.choice([cv2.INTER_LINEAR, cv2.INTER_CUBIC]))
    return cv2.warpAffine(photo, turn, (width, height), flags=how, borderMode=cv2.BORDER_REFLECT)


def few_colours(photo: np.ndarray, rng: Rng) -> np.ndarray:
    """A palette, as in a GIF."""
    palette = Image.fromarray(photo).quantize(256, Image.Quantize.FASTOCTREE)
    dither = Image.Dither.FLOYDSTEINBERG if rng.random() < 0.5 else Image.Dither.NONE
    return np.array(Image.fromarray(photo).quantize(palette=palette, dither=dither).convert("RGB"))


LOOKS = [bokeh, sky, glossy, misexpose, denoise, grade] * 3 + [monochrome, sensor_noise, straighten] * 2 + [few_colours]


def ink(rng: Rng) -> list[int]:
    return [int(rng.choice([0, 30, 240, 255]))] * 3 if rng.random() < 0.5 else rng.integers(0, 256, 3).tolist()


def caption(photo: np.ndarray, rng: Rng) -> np.ndarray:
    """Text, labels and drawn shapes over the photo."""
    out = photo.copy()
    for _ in range(rng.integers(1, 6)):
        x, y = (rng.uniform(0, 0.9, 2) * photo.shape[1::-1]).astype(int).tolist()
        if rng.random() < 0.4:
            cv2.rectangle(out, (x - 6, y - 30), (x + int(rng.integers(40, 250)), y + 12), ink(rng), -1)
        if rng.random() < 0.2:
            cv2.circle(out, (x, y), int(rng.integers(10, 60)), ink(rng), int(rng.choice([-1, 3])), cv2.LINE_AA)
        words = "".join(rng.choice(list(string.ascii_letters + string.digits + " " * 10), rng.integers(4, 30)))
        font, size = int(rng.integers(0, 5)), log_uniform(rng, 0.4, 1.6)
        cv2.putText(out, words, (x, y), font, size, ink(rng), int(rng.integers(1, 3)), cv2.LINE_AA)
    return out


def screenshot(photo: np.ndarray, rng: Rng) -> np.ndarray:
    """The photo as part of a page, with a plain or shaded background."""
    height, width = photo.shape[:2]
    ramp = np.linspace(0, rng.choice([0, 0, 1]), height)[:, None, None]
    page = np.repeat(to_bytes((1 - ramp) * ink(rng) + ramp * ink(rng)), width, 1)
    top, bottom, left, right = (rng.uniform(0, 0.4, 4) * [height, height, width, width]).astype(int)
    shown = np.s_[top : height - bottom, left : width - right]
    page[shown] = photo[shown]
    return caption(page, rng)


def collage(photo: np.ndarray, other: np.ndarray, rng: Rng) -> np.ndarray:
    """Two pictures with different histories, side by side."""
    height = min(len(photo), len(other))
    gutter = np.full((height, rng.choice([0, 3, 10]), 3), 255, np.uint8)
    left, right = (picture[:height, : int(picture.shape[1] * rng.uniform(0.4, 0.7))] for picture in (photo, other))
    return np.ascontiguousarray(np.rot90(np.hstack([left, gutter, right]), rng.integers(2)))
