"""RVL depth compression (Wilson, ISS 2017), as `compressed_depth_image_transport` sends it."""

import numpy as np

from sov_seg.core.arrays import Array
from sov_seg.core.errors import InputError

_MAX_SIDE_PX = 8192


def decompress_rvl(data: Array) -> Array:
    """uint16 (H, W) from bytes: the width, the height, and runs of zeros and of differences."""
    words = data[: data.size // 4 * 4].copy().view("<u4")
    damaged = InputError(f"an RVL depth image of {data.size} bytes does not decode")
    if len(words) < 3 or not 0 < words[:2].min() <= words[:2].max() <= _MAX_SIDE_PX:
        raise damaged
    width, height = words[:2].tolist()
    numbers = _variable_length_numbers(words[2:])
    is_difference, measured = np.zeros(len(numbers), bool), np.zeros(width * height, bool)
    read = filled = 0
    while filled < measured.size and read + 2 <= len(numbers):
        zeros, values = numbers[read : read + 2].tolist()
        is_difference[read + 2 : read + 2 + values] = True
        measured[filled + zeros : filled + zeros + values] = True
        read, filled = read + 2 + values, filled + zeros + values
    if filled != measured.size or read > len(numbers):
        raise damaged
    zigzag = numbers[is_difference].astype(np.int64)
    pixels = np.zeros(measured.size, np.uint16)
    pixels[measured] = np.cumsum((zigzag >> 1) ^ -(zigzag & 1))
    return pixels.reshape(height, width)


def _variable_length_numbers(words: Array) -> Array:
    """Each nibble holds three bits, lowest first, and a fourth that says that more follow."""
    octets = words.astype(">u4").view(np.uint8)
    nibbles = np.column_stack([octets >> 4, octets & 15]).ravel()
    ends = np.flatnonzero(nibbles < 8)
    lengths = np.diff(ends, prepend=-1)
    numbers = nibbles[ends].astype(np.uint32)
    longer = np.flatnonzero(lengths > 1)
    for back in range(1, 11):  # eleven nibbles hold any 32 bits
        numbers[longer] = numbers[longer] << 3 | nibbles[ends[longer] - back] & 7
        longer = longer[lengths[longer] > back + 1]
    return numbers
