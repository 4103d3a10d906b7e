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
LONG_ENTRY = 90  # characters
SECTIONS = {
    "Scores": "_scores",
    "Rankings": "_ranking",
    "Selectors": "_selection",
    "Models": "_models",
    "Curves": "_curves",
    "Studies": "_studies",
    "Warnings": "_base",
}


NUMBERS = {"direct": "as it is", "binned": "in 5 bins"}
WEIGHTS = {
    "rows": "as repeated rows",
    "references": "of reference rows",
    "errors": "of each row's loss",
    "ignored": "no effect",
    None: "refused",
}


def method_table() -> str:
    titles = "ranker", "detects", "numeric target", "weights", "cost", "sparse", "options", "source"
    rows = [titles, ["---"] * len(titles)]
    for name, method in RANKERS.items():
        options = ", ".join(f"`{option}`" for option in method.options if option != "n_jobs")
        abilities = NUMBERS[method.numeric_target], WEIGHTS[method.weights]
        sparse = "yes" if method.takes_sparse else ""
        rows.append(
            [f"`{name}`", method.detects, *abilities, method.cost, sparse, options, method.citation]
        )
    return "\n".join("| " + " | ".join(cells) + " |" for cells in rows)


def signature(item: Any) -> str:
    parameters = [
        parameter.replace(annotation=parameter.empty)
        for name, parameter in inspect.signature(item).parameters.items()
        if name != "self"
    ]
    return str(inspect.Signature(parameters))


def without_repeats(entries: list[str], owner: str, first_owners: dict[str, str]) -> list[str]:
    """An entry that an earlier item has spelled out becomes a link to that item."""
    kept, repeated = [], {}
    for entry in entries:
        first = first_owners.setdefault(entry, owner)
        if first == owner or len(entry) < LONG_ENTRY:
            kept.append(entry)
        else:
            repeated.setdefault(first, []).append("`" + entry.split("`")[1] + "`")
    for first, names in repeated.items():
        kept.append(f"- {', '.join(names)}: as in [`{first}`](#{first.lower()}).")
    return kept


def as_markdown(docstring: str, owner: str, first_owners: dict[str, str]) -> str:
    """A numpydoc docstring, with its sections as lists and its example as a code block."""
    summary, *sections = re.split(r"^(\w[\w ]+)\n-{3,}\n", inspect.cleandoc(docstring), flags=re.M)
    parts = [summary.strip()]
    for title, body in zip(sections[::2], map(str.strip, sections[1::2]), strict=True):
        if title == "Examples":
            parts.append(re.sub(r"^>>>.*", r"```pycon\n\g<0>\n```", body, flags=re.M | re.S))
        elif (
            title in ("Parameters", "Attributes", "Returns", "Raises", "See Also")
            and body != "self"
        ):
            entries = []
            for entry in re.split(r"\n(?=\S)", body):
                head, _, text = entry.partition("\n")
                name, _, kind = head.partition(" : ")
                described = f"- `{name}` ({kind})" if kind else f"- `{name}`"
                entries.append(f"{described}: {' '.join(text.split())}" if text else described)
            if title in ("Parameters", "Attributes"):
                entries = without_repeats(entries, owner, first_owners)
            parts.append("\n".join([f"{title}:", "", *entries]))
        elif body != "self":
            parts.append(body)
    return "\n\n".join(parts)


def describe(name: str, item: Any, first_owners: dict[str, str]) -> Iterator[str]:
    yield f"### {name}"
    if not inspect.isclass(item) or hasattr(item, "get_params"):
        yield f"`{name}{signature(item)}`"
    yield as_markdown(item.__doc__, name, first_owners)
    for member in dir(item) if inspect.isclass(item) else ():
        method = getattr(item, member)
        if (
            member[0] != "_"
            and inspect.isroutine(method)
            and (getattr(method, "__module__", "") or "").startswith("skfrank")
        ):
            text = as_markdown(method.__doc__, name, first_owners)
            yield f"**`.{member}{signature(method)}`** {text}"


def api_page() -> str:
    parts = ["# API reference", "<!-- Written by generate.py, from the docstrings. -->"]
    parts.append("Import everything from `skfrank`, and the samples from `skfrank.datasets`.")
    first_owners: dict[str, str] = {}
    for title, layer in SECTIONS.items():
        parts.append(f"## {title}")
        for name, home in skfrank._HOMES.items():
            if home.startswith(layer) and name in skfrank.__all__:
                parts.extend(describe(name, getattr(skfrank, name), first_owners))
    parts.append("## Data")
    for name in datasets.__all__:
        parts.extend(describe(name, getattr(datasets, name), first_owners))
    return "\n\n".join(parts) + "\n"


def pages() -> dict[Path, str]:
    marks = "<!-- Written by generate.py, from the registry. -->", "<!-- end -->"
    before, rest = (DOCS / "rankers.md").read_text(encoding="utf-8").split(marks[0])
    rankers = f"{before}{marks[0]}\n{method_table()}\n{marks[1]}{rest.split(marks[1])[1]}"
    return {DOCS / "api.md": api_page(), DOCS / "rankers.md": rankers}


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text, encoding="utf-8")
