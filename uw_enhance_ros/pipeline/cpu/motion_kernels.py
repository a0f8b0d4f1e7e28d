"""networks/motion.py on the CPU. Frames are H x 3W bytes, and planes are folded as `pixel_unshuffle` does."""

import numpy as np

from uw_enhance_ros.correction import CHANGE_SCALE, EVIDENCE, LEVEL_SCALE, MOTION_FOLD
from uw_enhance_ros.frames import Floats, Frame
from uw_enhance_ros.jit import kernel

f32, i32 = np.float32, np.int32


@kernel
def evidence_rows(
    present: Frame, recent: Frame, older: Frame, unmoved: Frame, folded: Floats, start: int, stop: int
) -> None:
    """`evidence` on some rows, into EVIDENCE x MOTION_FOLD x MOTION_FOLD x rows x columns."""
    width, level, change = present.shape[1] // 3, f32(LEVEL_SCALE / 255), f32(CHANGE_SCALE / 255)
    planes, new = np.empty((EVIDENCE, width), f32), np.empty(3 * width, np.uint8)
    for y in range(start, stop):
        now, first, second = present[y], recent[y], older[y]
        for x in range(3 * width):
            new[x] = now[x] - min(now[x], max(first[x], second[x]))
        sums, priors, reds, greens, blues = planes[0], planes[1], planes[2], planes[3], planes[4]
        for x in range(width):
            r, g, b = now[3 * x], now[3 * x + 1], now[3 * x + 2]
            sums[x], priors[x] = (
                f32(i32(r) + i32(g) + i32(b)),
                f32(i32(max(r, g, b)) - i32(min(r, g, b))) * level,
            )
        for x in range(width):
            reds[x], greens[x] = f32(new[3 * x]) * change, f32(new[3 * x + 1]) * change
            blues[x] = f32(new[3 * x + 2]) * change
        for index, then in enumerate((first, second, unmoved[y])):
            plane = planes[5 + index]
            for x in range(width):
                earlier = f32(i32(then[3 * x]) + i32(then[3 * x + 1]) + i32(then[3 * x + 2]))
                plane[x] = (sums[x] - earlier) * (change / f32(3))
        for x in range(width):
            sums[x] = sums[x] * (level / f32(3)) - f32(LEVEL_SCALE / 2)
        for index in range(EVIDENCE):
            plane, out = planes[index], folded[index, y % MOTION_FOLD]
            for within in range(MOTION_FOLD):
                line = out[within, y // MOTION_FOLD]
                for x in range(len(line)):
                    line[x] = plane[np.uint32(MOTION_FOLD * x + within)]


@kernel
def take_away_rows(
    present: Frame, recent: Frame, older: Frame, gates: Floats, target: Frame, start: int, stop: int
) -> None:
    """`take_away` on some rows. `gates` is 2 x MOTION_FOLD x MOTION_FOLD x rows x columns."""
    shares = np.empty((2, present.shape[1]), f32)
    for y in range(start, stop):
        for gate in range(2):
            for within in range(MOTION_FOLD):
                line, wide = gates[gate, y % MOTION_FOLD, within, y // MOTION_FOLD], shares[gate]
                for x in range(len(line)):
                    place = np.uint32(3 * (MOTION_FOLD * x + within))
                    wide[place] = wide[place + 1] = wide[place + 2] = line[x]
        now, first, second, out, surely, perhaps = (
            present[y],
            recent[y],
            older[y],
            target[y],
            shares[0],
            shares[1],
        )
        for x in range(len(now)):
            value = f32(now[x])
            one, other = max(value - f32(first[x]), f32(0)), max(value - f32(second[x]), f32(0))
            out[x] = i32(value - surely[x] * min(one, other) - perhaps[x] * abs(one - other) + f32(0.51))
