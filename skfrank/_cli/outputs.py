"""The files that commands write: checked before any work is done, and written whole."""

import os
from argparse import Namespace
from pathlib import Path
from typing import Any

import numpy as np

from skfrank._base import atomic_write, import_optional
from skfrank._cli import console
from skfrank._cli.inputs import locate

_PICTURES = (".png", ".pdf", ".svg", ".jpg", ".jpeg", ".eps", ".tif", ".tiff", ".webp")


def destination(flag: str, given: str, arguments: Namespace) -> Path:
    """Where to write. What would fail at the end fails now, before any work is done."""
    path = Path(given).expanduser()
    for source in map(locate, arguments.files):
        if path.exists() and source.exists() and path.samefile(source):
            raise ValueError(f"{flag} {given} would overwrite the input. Give another name.")
    folder = path.resolve().parent
    if not folder.is_dir():
        raise ValueError(f"{flag} {given}: its folder does not exist. Create it first.")
    if path.exists() and not path.is_file():
        raise ValueError(f"{flag} {given} is not a file. Give a file name.")
    if not os.access(folder, os.W_OK):
        raise ValueError(f"{flag} {given}: its folder cannot be written to. Choose another.")
    return path


def plot_destination(arguments: Namespace) -> Path | None:
    if arguments.plot is None:
        return None
    path = destination("--plot", arguments.plot, arguments)
    if path.suffix.lower() not in _PICTURES:
        raise ValueError(f"End the name for --plot with one of {', '.join(_PICTURES)}.")
    import_optional("matplotlib", "plot", "--plot").use("agg")
    return path


def save_plot(axes: Any, path: Path, arguments: Namespace) -> None:
    from matplotlib import pyplot

    figure = np.ravel(axes)[0].figure
    try:
        with atomic_write(path) as scratch:
            figure.savefig(scratch, format=path.suffix[1:].lower(), dpi=120)
    finally:
        pyplot.close(figure)
    console.tell(f"Wrote {arguments.plot}")
