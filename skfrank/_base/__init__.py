"""What every layer shares. Imports nothing but the standard library."""

from skfrank._base.checks import (
    check_choice,
    check_count,
    check_number,
    import_optional,
    listing,
    suggest,
)
from skfrank._base.exports import documented, is_ours, public
from skfrank._base.files import atomic_write
from skfrank._base.notices import DataWarning, SelectionBiasWarning, SlowWarning, warn

__version__ = "0.1.0"

# Scores, distances and log-posteriors this close, relatively, differ only by rounding.
NOISE = 1e-10

__all__ = [
    "NOISE",
    "DataWarning",
    "SelectionBiasWarning",
    "SlowWarning",
    "atomic_write",
    "check_choice",
    "check_count",
    "check_number",
    "documented",
    "import_optional",
    "is_ours",
    "listing",
    "public",
    "suggest",
    "warn",
]
