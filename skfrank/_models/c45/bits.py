"""Entropy is kept as sums of weight x log2(weight), which one row changes in few terms."""

import math

import numpy as np

from skfrank._models.c45.records import TOLERANCE
from skfrank._runtime.jit import helper

Array = np.ndarray


@helper
def _fraction_bits(weight: float) -> float:
    return weight * math.log2(weight) if weight >= TOLERANCE else 0.0


@helper
def bits_of(weight: float, whole_bits: Array) -> float:
    """weight x log2(weight), from a table where the weight is whole and small."""
    whole = np.int64(min(weight, len(whole_bits) - 1.0))
    if whole == weight:
        return whole_bits[np.uint64(whole)]
    return _fraction_bits(weight)


@helper
def bits_lost(weight: float, lost: float, whole_bits: Array) -> float:
    """How far `bits_of` falls when `weight` loses `lost`. Only unweighted rows are ever lost."""
    if lost == 0.0:
        return 0.0
    whole = np.int64(weight)
    if lost == 1.0 and whole == weight:
        return whole_bits[np.uint64(whole)] - whole_bits[np.uint64(whole - (whole > 0))]
    return _fraction_bits(weight) - _fraction_bits(weight - lost)
