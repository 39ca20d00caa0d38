"""Speech by eSpeak NG, which is offline, quick, and familiar from screen readers.

It is GPL. It comes with the `sound` extra, and only this module loads it.
"""

import ctypes
import os
from functools import cache, lru_cache
from importlib.util import find_spec

import numpy as np

from sov_seg.core.arrays import Array
from sov_seg.core.errors import InputError
from sov_seg.sound.tones import RATE_HZ

# From speak_lib.h. Without the flags for SSML and for phonemes, all text is read as text.
_SYNCHRONOUS, _DONT_EXIT, _RATE, _BY_CHARACTER, _UTF8 = 2, 0x8000, 1, 1, 1
_CALLBACK = ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_void_p, ctypes.c_int, ctypes.c_void_p)
# A class's name may be of any length, and a sentence must not hold up the next.
_MAX_CHARACTERS = 100

_chunks: list[bytes] = []


def has_voice() -> bool:
    return find_spec("espeakng_loader") is not None


@lru_cache(maxsize=256)
def speak(text: str, words_per_minute: int) -> Array:
    """Mono float32 at RATE_HZ. For one thread at a time."""
    # A control character would start a command to the synthesiser.
    plain = "".join(own if own.isprintable() else " " for own in text[:_MAX_CHARACTERS])
    data, library = plain.encode() + b"\0", _library()
    library.espeak_SetParameter(_RATE, words_per_minute, 0)
    _chunks.clear()
    library.espeak_Synth(data, ctypes.c_size_t(len(data)), 0, _BY_CHARACTER, 0, _UTF8, None, None)
    return np.trim_zeros(np.frombuffer(b"".join(_chunks), np.int16)) / np.float32(2**15)


@_CALLBACK
def _collect(wave: int | None, count: int, _events: int | None) -> int:
    if wave:
        _chunks.append(ctypes.string_at(wave, 2 * count))
    return 0


@cache
def _library() -> ctypes.CDLL:
    import espeakng_loader

    library, data = ctypes.CDLL(espeakng_loader.get_library_path()), espeakng_loader.get_data_path()
    # eSpeak cuts a path at 160 characters, which an install may well exceed.
    short = f"/proc/self/fd/{os.open(data, os.O_RDONLY)}"
    rate_hz = library.espeak_Initialize(_SYNCHRONOUS, 0, short.encode(), _DONT_EXIT)
    if rate_hz != RATE_HZ or library.espeak_SetVoiceByName(b"en"):
        raise InputError(f"the voice in {data} does not load; install the `sound` extra again")
    library.espeak_SetSynthCallback(_collect)
    return library
