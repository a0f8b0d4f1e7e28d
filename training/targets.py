"""Makes a colour model's targets: finishes published references, and labels frames that have none."""

from collections.abc import Callable

import cv2
import numpy as np

from uw_enhance_ros.frames import Floats, Frame

#: The mean level of a well-exposed picture, in 0..1.
MID_GREY = 0.47
#: Mid-scale contrast, in L*, of a picture that needs no more.
AMPLE_DETAIL = 6.0
#: Beyond this, amplifying detail mostly shows noise and a codec's blocks.
MOST_GAIN = 3.6
#: Colour gets this share of the gain, since codecs keep it coarsely and it turns to blotches first.
COLOUR_SHARE = 0.6
#: Open water keeps up to this much chroma, so that it still reads as water.
WATER_CHROMA = 19.0
#: Nine tenths of a picture stay under this chroma, unless the camera saw more.
LURID_CHROMA = 34.0


def _to_lab(image: Floats) -> Floats:
    return np.asarray(cv2.cvtColor(image, cv2.COLOR_RGB2Lab), np.float32)


def _from_lab(lab: Floats) -> Floats:
    return np.asarray(cv2.cvtColor(lab, cv2.COLOR_Lab2RGB), np.float32)


def _to_image(rgb: Frame) -> Floats:
    return np.multiply(rgb, 1 / 255, dtype=np.float32)


def _to_frame(image: Floats) -> Frame:
    return (image.clip(0, 1) * 255 + 0.5).astype(np.uint8)


def _blurred(image: Floats, share: float) -> Floats:
    """A wide Gaussian, whose sigma is a share of the longer side."""
    height, width = image.shape[:2]
    small = cv2.resize(image, (max(width // 4, 1), max(height // 4, 1)), interpolation=cv2.INTER_AREA)
    small = cv2.GaussianBlur(small, (0, 0), share * max(small.shape[:2]), borderType=cv2.BORDER_REFLECT)
    return np.asarray(cv2.resize(small, (width, height)), np.float32).reshape(image.shape)


def _detail(lightness: Floats) -> Floats:
    """The size of each pixel's mid-scale contrast."""
    fine = cv2.GaussianBlur(lightness, (0, 0), max(lightness.shape) / 300)
    return np.abs(fine - _blurred(lightness, 0.03))


def _tamed(image: Floats, raw: Floats) -> Floats:
    """Less saturated, if it is lurid and the camera's picture was not."""
    lab = _to_lab(image)
    ours, theirs = (np.percentile(np.hypot(x[::4, ::4, 1], x[::4, ::4, 2]), 90) for x in (lab, _to_lab(raw)))
    allowed = max(LURID_CHROMA, theirs + 3)
    if ours <= allowed:
        return image
    lab[..., 1:] *= allowed / ours
    return _from_lab(lab)


def _magenta(image: Floats) -> Floats:
    return (image[..., :1] + image[..., 2:]) / 2 - image[..., 1:2]


def _unpinked(image: Floats, allowed: Floats | float, reach: float) -> Floats:
    """Without broad pink or mauve, into which taking out green overshoots. Small things keep theirs."""
    broad = _blurred(image, reach)
    excess = np.maximum(_magenta(broad) - allowed, 0)
    # In proportion to each pixel's light, so that shadows do not turn green.
    lit = (image.mean(axis=2, keepdims=True) / (broad.mean(axis=2, keepdims=True) + 0.02)).clip(0, 1)
    unsaturated = ((1 - image.min(axis=2, keepdims=True)) / 0.15).clip(0, 1)
    return (image + excess * lit * unsaturated * np.array([-0.9, 0.4, -0.3], np.float32)).clip(0, 1)


def _finished(image: Floats) -> Floats:
    """The full range in each channel, a middling exposure, and some local contrast where that is short."""
    low, high = np.percentile(image[::2, ::2].reshape(-1, 3), (0.25, 99.75), axis=0).astype(np.float32)
    # A nearly empty channel is not stretched into noise.
    image = ((image - low) / np.maximum(high - low, 0.16)).clip(0, 1)
    mean = float(image.mean().clip(0.02, 0.98))
    lab = _to_lab(image ** float(np.log(mean + (MID_GREY - mean) / 3) / np.log(mean)))
    lightness = np.ascontiguousarray(lab[..., 0])
    equalised = cv2.createCLAHE(2.0, (8, 8)).apply((lightness * 2.55 + 0.5).astype(np.uint8)) / 2.55
    share = np.interp(_detail(lightness).mean(), (0.6 * AMPLE_DETAIL, 1.7 * AMPLE_DETAIL), (0.35, 0.1))
    lab[..., 0] += share * (equalised - lightness)
    return _from_lab(lab)


def finish(source: Frame, reference: Frame) -> Frame:
    """Published references are often dim, veiled or oddly tinted, each in its own way.

    A share of the finished input evens that out.
    """
    raw, image = _to_image(source), _to_image(reference)
    finished = _finished(image)
    if source is not reference:
        finished = 0.6 * finished + 0.4 * _finished(raw)
    allowed = _magenta(_blurred(raw, 0.08)).clip(min=0) + np.float32(0.012)
    return _to_frame(_tamed(_unpinked(finished, allowed, 0.08), raw))


def label(source: Frame, _: Frame) -> Frame:
    """A target for a robot's frame, which is mostly water or mud, and which a stretch turns into a ramp.

    What is broad loses its cast and keeps its range. What stands out from that is amplified.
    """
    raw = _to_image(source)
    lab = _to_lab(raw)
    detail = _detail(np.ascontiguousarray(lab[..., 0]))
    # Each place has its own gain, so that a busy part gets no halo and does not hold back the rest.
    nearby = 0.5 * _blurred(detail, 0.05) + 0.5 * float(np.percentile(detail[::4, ::4], 60))
    gain = 1 + (MOST_GAIN - 1) / (1 + (nearby / (0.38 * AMPLE_DETAIL)) ** 1.5)

    broad = _blurred(raw, 0.05)
    # Again without what stands out, which would otherwise cast a halo of the opposite colour.
    weight = 1 / (1 + (np.abs(raw - broad).max(axis=2, keepdims=True) / 0.06) ** 2)
    broad = _blurred(raw * weight, 0.05) / _blurred(weight, 0.05)
    base = _to_lab(broad.clip(0, 1))
    middle = base[::4, ::4].reshape(-1, 3).mean(axis=0)
    cast = middle[1:]
    # Blue is what water looks like. Green, brown and pink are what it does to everything else.
    blueness = float(np.clip(0.45 - 0.9 * cast[1] / (np.hypot(*cast) + 1e-6), 0.3, 1))
    kept = cast * blueness * WATER_CHROMA / np.hypot(np.hypot(*cast), WATER_CHROMA)
    # Dark corners hold less of the cast, and taking all of it from them would turn them pink.
    lit = (base[..., :1] / max(middle[0], 1)).clip(0, 1.2)
    amount = ((base[..., 1:] * cast).sum(axis=2, keepdims=True) + 30 * lit) / (cast @ cast + 30)
    amount = amount.clip(0, 1.5)
    base[..., 1:] = 0.6 * (base[..., 1:] - amount * cast) + amount * kept
    exposure = middle[0] + (100 * MID_GREY + 5 - middle[0]) / 2
    base[..., 0] = 100 * (base[..., 0] / 100) ** (
        np.log(exposure / 100) / np.log(middle[0].clip(2, 98) / 100)
    )
    base = _from_lab(base)

    # Strong contrast is amplified less, and eases into black and white instead of clipping.
    excess = raw - broad
    # Light and shade take the new colour. In cyan water, a shadow would otherwise come out red.
    old, new = (x / (np.linalg.norm(x, axis=2, keepdims=True) + 1e-3) for x in (broad, base))
    excess += (excess * old).sum(axis=2, keepdims=True) * (new - old)
    more = (gain[..., None] - 1) / (1 + np.abs(excess).max(axis=2, keepdims=True) / 0.3)
    excess += more * (COLOUR_SHARE * excess + (1 - COLOUR_SHARE) * excess.mean(axis=2, keepdims=True))
    room = np.where(excess > 0, 1 - base, base) + 1e-3
    plain = base + 1.08 * room * np.tanh(excess / (1.08 * room))
    white = np.clip((raw.min(axis=2, keepdims=True) - 0.75) / 0.2, 0, 1)
    plain += white * (raw.max(axis=2, keepdims=True) - plain)

    # A frame that is full of texture can take the stretch that photographs get.
    texture = np.median(detail) / (_blurred(np.ascontiguousarray(lab[..., 0]), 0.05).std() + 1)
    share = float(np.interp(texture, (0.08, 0.25), (0.14, 0.7)))
    mixed = (plain + share * (_finished(raw) - plain)).clip(0, 1)
    allowed = 0.4 * np.maximum(_magenta(broad), 0) - 0.1 * np.maximum(base[..., 2:] - base[..., :1], 0)
    return _to_frame(_tamed(_unpinked(mixed, allowed, 0.05), raw))


#: Each takes an input and its reference, and gives the target.
PREPARATIONS: dict[str, Callable[[Frame, Frame], Frame]] = {"finish": finish, "label": label}
