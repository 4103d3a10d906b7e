"""What every layer shares. Imports nothing but the standard library."""

from skfrank._base.checks import (
    check_choice,
    check_count,
    check_number,
    check_probability,
    check_share,
    counted,
    import_optional,
    listing,
    suggest,
)
from skfrank._base.docstrings import documented
from skfrank._base.files import atomic_write
from skfrank._base.notices import (
    DataWarning,
    SelectionBiasWarning,
    SlowWarning,
    ignoring,
    muted,
    warn,
)
from skfrank._base.options import on_command_line, option, spelled_as_flags, suggestion
from skfrank._base.stored import VersionedPickle, is_ours, public

__version__ = "0.4.0"

# Scores, distances and log-posteriors this close, relatively, differ only by rounding.
NOISE = 1e-10
