"""Write the parts of the docs that come from the code: `python docs/generate.py`."""

import inspect
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import skfrank
from skfrank import datasets
from skfrank._scores.registry import RANKERS

DOCS = Path(__file__).parent
SECTIONS = {
    "Scores": "_scores",
    "Rankings": "_ranking",
    "Selectors": "_selection",
    "Classifiers": "_models",
    "Curves": "_curves",
    "Studies": "_studies",
    "Warnings": "_base",
}


def method_table() -> str:
    lines = ["| ranker | sees | cost | sparse | options | source |", "|---|---|---|---|---|---|"]
    for name, method in RANKERS.items():
        options = ", ".join(f"`{option}`" for option in method.options if option != "n_jobs")
        cells = (
            f"`{name}`",
            method.detects,
            method.cost,
            "yes" * method.takes_sparse,
            options,
            method.citation,
        )
        lines.append("| " + " | ".join(cells) + " |")
    return "\n".join(lines)


def signature(item: Any) -> str:
    parameters = [
        parameter.replace(annotation=parameter.empty)
        for name, parameter in inspect.signature(item).parameters.items()
        if name != "self"
    ]
    return str(inspect.Signature(parameters))


def as_markdown(docstring: str) -> str:
    """A numpydoc docstring, with its sections as lists and its example as a code block."""
    summary, *sections = re.split(r"^(\w[\w ]+)\n-{3,}\n", inspect.cleandoc(docstring), flags=re.M)
    parts = [summary.strip()]
    for title, body in zip(sections[::2], map(str.strip, sections[1::2]), strict=True):
        if title == "Examples":
            parts.append(re.sub(r"^>>>.*", r"```pycon\n\g<0>\n```", body, flags=re.M | re.S))
        elif title in ("Parameters", "Attributes", "Returns", "Raises") and body != "self":
            entries = []
            for entry in re.split(r"\n(?=\S)", body):
                head, _, text = entry.partition("\n")
                name, _, kind = head.partition(" : ")
                described = f"- `{name}`" + f" ({kind})" * bool(kind)
                entries.append(described + f": {' '.join(text.split())}" * bool(text))
            parts.append("\n".join([f"{title}:", "", *entries]))
        elif body != "self":
            parts.append(body)
    return "\n\n".join(parts)


def describe(name: str, item: Any) -> Iterator[str]:
    yield f"### {name}"
    if not inspect.isclass(item) or hasattr(item, "get_params"):
        yield f"`{name}{signature(item)}`"
    yield as_markdown(item.__doc__)
    for member in dir(item) if inspect.isclass(item) else ():
        method = getattr(item, member)
        if (
            member[0] != "_"
            and inspect.isroutine(method)
            and (getattr(method, "__module__", "") or "").startswith("skfrank")
        ):
            summary = " ".join(as_markdown(method.__doc__).partition("\n\nParameters:")[0].split())
            yield f"**`.{member}{signature(method)}`** {summary}"


def api_page() -> str:
    parts = ["# API reference", "<!-- Written by generate.py, from the docstrings. -->"]
    parts.append("Import everything from `skfrank`, and data from `skfrank.datasets`.")
    for title, layer in SECTIONS.items():
        parts.append(f"## {title}")
        for name, home in skfrank._HOMES.items():
            if home.startswith(layer):
                parts.extend(describe(name, getattr(skfrank, name)))
    parts.append("## Data")
    for name in datasets.__all__:
        parts.extend(describe(name, getattr(datasets, name)))
    return "\n\n".join(parts) + "\n"


def pages() -> dict[Path, str]:
    marks = "<!-- Written by generate.py, from the registry. -->", "<!-- end -->"
    before, rest = (DOCS / "rankers.md").read_text(encoding="utf-8").split(marks[0])
    rankers = f"{before}{marks[0]}\n{method_table()}\n{marks[1]}{rest.split(marks[1])[1]}"
    return {DOCS / "api.md": api_page(), DOCS / "rankers.md": rankers}


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text, encoding="utf-8")
