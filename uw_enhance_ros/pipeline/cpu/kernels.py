"""The full-size passes on the CPU. Inner loops are short and simple, which lets LLVM vectorise them."""

import numpy as np
from numpy.typing import NDArray

from uw_enhance_ros.frames import Floats, Pixels
from uw_enhance_ros.jit import kernel

Bytes = NDArray[np.uint8]
Integers = NDArray[np.signedinteger]


#: By bytes a sample: the steps in a curve's table, and an example of a type that holds 16 samples' sum.
#: Four steps a level keep sharpening from being rounded away, and 14 bits are what sensors have.
PRECISION = {1: (4 * 255, np.empty(0, np.int16)), 2: (64 * 255, np.empty(0, np.int32))}
f32, i32 = np.float32, np.int32


@kernel
def tabulate(curves: Floats, steps: int) -> Floats:
    tables = np.empty((3, steps + 1), f32)
    spans = curves.shape[1] - 1
    for entry in range(steps + 1):
        position = f32(entry) * f32(spans / steps)
        point = min(int(position), spans - 1)
        for channel in range(3):
            low, high = curves[channel, point], curves[channel, point + 1]
            tables[channel, entry] = low + (high - low) * (position - f32(point))
    return tables


@kernel
def _place_columns(width: int, cells: int) -> tuple[NDArray[np.uint32], Floats]:
    """The first column past each map cell's centre, and how far each column is towards the next centre."""
    starts, fractions = np.zeros(cells + 2, np.uint32), np.empty(width, f32)
    for span in range(1, cells + 2):
        starts[span] = min(np.ceil((span - 0.5) * width / cells - 0.5), width)
        for x in range(starts[span - 1], starts[span]):
            fractions[x] = (x + 0.5) * (cells / width) + 1.5 - span
    return starts, fractions


@kernel
def _widen_maps(maps: Floats, row: int, starts: NDArray[np.uint32], fractions: Floats, wide: Floats) -> None:
    """Stretch one row of each map to the frame's width."""
    cells = maps.shape[2]
    for plane in range(6):
        for span in range(cells + 1):
            left = maps[plane, row, max(span - 1, 0)]
            rise = maps[plane, row, min(span, cells - 1)] - left
            for x in range(starts[span], starts[span + 1]):
                wide[plane, x] = left + rise * fractions[x]


@kernel
def _find_detail(planes: Pixels, y: int, columns: Integers, detail: Integers) -> None:
    """Sixteen times a row's difference from its blur. `planes` holds the last three rows, by channel."""
    width, above, here, below = detail.shape[1], (y + 2) % 3, y % 3, (y + 1) % 3
    for c in range(3):
        for x in range(width):
            columns[x + 1] = planes[above, c, x] + 2 * planes[here, c, x] + planes[below, c, x]
        columns[0], columns[width + 1] = columns[1], columns[width]
        for x in range(width):
            detail[c, x] = 16 * planes[here, c, x] - columns[x] - 2 * columns[x + 1] - columns[x + 2]


@kernel
def correct_rows(
    source: Pixels,
    target: Pixels,
    top: int,
    sums: Integers,
    sharpen: Floats,
    tables: Floats,
    matrix: Floats,
    maps: Floats,
    start: int,
    stop: int,
) -> None:
    """`apply_correction` on some rows of a frame, which is given as H x 3W values from 0 to `top`."""
    height, width, map_rows = source.shape[0], source.shape[1] // 3, maps.shape[1]
    last, scale, white = i32(tables.shape[1] - 1), f32((tables.shape[1] - 1) / top), i32(top)
    starts, fractions = _place_columns(width, maps.shape[2])
    sharpen = sharpen * (scale / f32(16))
    planes, levels = np.empty((3, 3, width), target.dtype), np.empty((3, width), target.dtype)
    columns, detail = np.empty(width + 2, sums.dtype), np.empty((3, width), sums.dtype)
    entries, toned = np.empty(width, np.uint16), np.empty((3, width), f32)
    upper, lower = np.empty((6, width), f32), np.empty((6, width), f32)
    band = -2
    for y in range(start - 2, stop):
        row = source[min(max(y + 1, 0), height - 1)]
        reds, greens, blues = planes[(y + 1) % 3, 0], planes[(y + 1) % 3, 1], planes[(y + 1) % 3, 2]
        for x in range(width):
            reds[x], greens[x], blues[x] = row[3 * x], row[3 * x + 1], row[3 * x + 2]
        if y < start:
            continue

        _find_detail(planes, y, columns, detail)
        for c in range(3):
            r, g, b, here = sharpen[c, 0], sharpen[c, 1], sharpen[c, 2], y % 3
            for x in range(width):
                value = f32(planes[here, c, x]) * scale + f32(0.5)
                value += r * f32(detail[0, x]) + g * f32(detail[1, x]) + b * f32(detail[2, x])
                entries[x] = min(max(i32(value), i32(0)), last)
            table, tones = tables[c], toned[c]
            for x in range(width):
                tones[x] = table[entries[x]]

        position = (y + 0.5) * map_rows / height + 0.5
        if int(position) != band:
            if int(position) == band + 1:
                upper, lower = lower, upper
            else:
                _widen_maps(maps, max(int(position) - 1, 0), starts, fractions, upper)
            band = int(position)
            _widen_maps(maps, min(band, map_rows - 1), starts, fractions, lower)
        down, up = f32(top * (position - band)), f32(top * (1 - position + band))
        for c in range(3):
            r, g, b = matrix[c, 0], matrix[c, 1], matrix[c, 2]
            for x in range(width):
                value = r * toned[0, x] + g * toned[1, x] + b * toned[2, x]
                value *= up * upper[c, x] + down * lower[c, x]
                value += up * upper[c + 3, x] + down * lower[c + 3, x] + f32(0.5)
                levels[c, x] = min(max(i32(value), i32(0)), white)

        out, reds, greens, blues = target[y], levels[0], levels[1], levels[2]
        for x in range(width):
            out[3 * x], out[3 * x + 1], out[3 * x + 2] = reds[x], greens[x], blues[x]


@kernel
def _widen_pixels(row: Bytes, lefts: NDArray[np.uint32], fractions: Floats, wide: Floats) -> None:
    """Stretch a row of RGB pixels. Each new value lies between one of `lefts` and the next pixel."""
    padded = np.concatenate((row[:3], row, row[-3:])).astype(np.uint16)
    # One look-up fetches both neighbours, and all the arithmetic is left to vectorise.
    neighbours, pairs = np.empty(len(row) + 3, np.uint16), np.empty(len(wide), np.uint16)
    for x in range(len(neighbours)):
        neighbours[x] = padded[x] | padded[x + 3] << 8
    for x in range(len(wide)):
        pairs[x] = neighbours[lefts[x]]
    for x in range(len(wide)):
        left, right = f32(np.uint8(pairs[x])), f32(np.uint8(pairs[x] >> 8))
        wide[x] = left + (right - left) * fractions[x]


@kernel
def remove_rows(
    source: Bytes, target: Bytes, small: Bytes, clean: Bytes, allowance: int, start: int, stop: int
) -> None:
    """The last step of `operations.restore`, from a shrunk frame before and after its restoration."""
    height, length = source.shape
    lefts, fractions = np.empty(length, np.uint32), np.empty(length, f32)
    for x in range(length):
        position = (x // 3 + 0.5) * (small.shape[1] / length) + 0.5
        lefts[x], fractions[x] = 3 * int(position) + x % 3, position - int(position)
    snowy, clear = np.empty((2, length), f32), np.empty((2, length), f32)
    band = -2
    for y in range(start, stop):
        position = (y + 0.5) * len(small) / height + 0.5
        for line in range(max(band + 1, int(position) - 1), int(position) + 1):
            nearest = min(max(line, 0), len(small) - 1)
            _widen_pixels(small[nearest], lefts, fractions, snowy[line % 2])
            _widen_pixels(clean[nearest], lefts, fractions, clear[line % 2])
        band = int(position)
        odd = position - band if band % 2 else 1 - position + band
        _remove(source[y], target[y], snowy, clear, allowance, f32(odd))


@kernel
def _remove(pixels: Bytes, out: Bytes, snowy: Floats, clear: Floats, allowance: int, odd: np.float32) -> None:
    """`snowy` and `clear` hold an even and an odd row, and `odd` is the second one's weight."""
    even = f32(1) - odd
    for x in range(len(pixels)):
        pixel, background = f32(pixels[x]), even * clear[0, x] + odd * clear[1, x]
        limit = f32(allowance) * (even * snowy[0, x] + odd * snowy[1, x] - background)
        excess = min(max(pixel - background, min(limit, f32(0))), max(limit, f32(0)))
        out[x] = i32(pixel - excess + f32(0.51))


@kernel
def fold_rows(source: Bytes, folded: Floats, start: int, stop: int) -> None:
    """`pixel_unshuffle` on some rows of a frame, into 3 x fold x fold x rows x columns."""
    fold, columns = folded.shape[1], folded.shape[4]
    for y in range(start, stop):
        row = source[y]
        for within in range(3 * fold):
            plane = folded[within % 3, y % fold, within // 3, y // fold]
            for x in range(columns):
                plane[x] = f32(row[np.uint32(3 * fold * x + within)]) * f32(1 / 255)


@kernel
def unfold_rows(target: Bytes, folded: Floats, start: int, stop: int) -> None:
    """The reverse of `fold_rows`, clamped and rounded to bytes."""
    fold, columns = folded.shape[1], folded.shape[4]
    levels = np.empty(columns, np.uint8)
    for y in range(start, stop):
        row = target[y]
        for within in range(3 * fold):
            plane = folded[within % 3, y % fold, within // 3, y // fold]
            for x in range(columns):
                levels[x] = min(max(i32(plane[x] * f32(255) + f32(0.5)), i32(0)), i32(255))
            for x in range(columns):
                row[np.uint32(3 * fold * x + within)] = levels[x]
