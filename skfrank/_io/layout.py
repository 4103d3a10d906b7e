"""From rows of cells to columns: finding the table among titles, totals and empty space."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import chain, pairwise
from math import isclose
from typing import Any
from unicodedata import normalize

from skfrank._base import counted, on_command_line, option
from skfrank._io import orange
from skfrank._io.columns import Column, rename_repeats
from skfrank._io.grid import Block, Cells, Grid, Row
from skfrank._io.header import Head, is_quantity, n_filled
from skfrank._io.inference import NO_NUMBER, ORANGE_MISSING, Interpreter
from skfrank._io.numbers import spell_numbers, written
from skfrank._io.options import Reading, shown
from skfrank._io.orange import Declared
from skfrank._io.transposed import looks_transposed, transposed

BlockAfter = Callable[[int, int, list[str]], Block | None]  # from a line, a width and the names
_UNNAMED = re.compile(r"(?:Unnamed: \d+(?:\.\d+)?)?")  # as pandas saves a name that was empty
_TOTAL = re.compile(r"(?:(?:grand )?totals?|sum|summe|gesamt|totale|totaal) ?:?", re.IGNORECASE)


def read_rows(
    rows: Iterator[Row],
    reading: Reading,
    suffix: str,
    delimiter: str,
    block_after: BlockAfter | None = None,
) -> list[Column]:
    """The columns of a text file, or of a sheet, for which `delimiter` is empty."""
    first = _first_rows(rows, reading)
    head = Head(first, usually_bare=suffix == ".data")
    declared, line, start = _read_header(first, head, reading, suffix == ".tab")
    is_orange = any(column != Declared(column.name) for column in declared)
    if delimiter not in ("", ",") and _has_row_names(declared, first[start:]):
        declared.insert(0, Declared(""))
    names = [column.name for column in declared]
    while names and not names[-1] and line:
        names.pop()
    grid = Grid(max(len(declared), 1), reading, delimiter)
    # Orange takes the cells that a row leaves off for missing values.
    may_be_short = is_orange or suffix == ".tab"
    _fill(grid, chain(first[start:], rows), names, line, reading, may_be_short, block_after)
    if not grid.lines:
        raise reading.error("there are column names, but no rows of data.")
    _drop_total(grid, reading)
    reading.check_cells(len(grid.lines) * grid.width)
    if reading.transpose:
        grid, declared, lines = transposed(grid, declared, line, reading)
        return _columns(grid, declared, None, reading, lines)
    if line and not is_orange:
        below = [cells for number, cells in first if number > line]
        reading.looks_transposed = looks_transposed(names, below)
    return _columns(grid, declared, line, reading)


def _stripped(cells: list[Any]) -> list[str]:
    texts = map(written, cells)
    return [text if text.strip() == text else text.strip() for text in texts]  # keeps `SheetNumber`


def _first_rows(rows: Iterator[Row], reading: Reading) -> list[Row]:
    first: list[Row] = []
    n_cells = 0
    start = reading.header if isinstance(reading.header, int) else 0
    for line, cells in rows:
        reading.check_columns(len(cells))
        if line >= start and any(cells := _stripped(cells)):
            first.append((line, cells))
            n_cells += len(cells)
            if len(first) >= 1000 or (n_cells > 200_000 and len(first) >= 10):
                break
    if start and (not first or first[0][0] != start):
        advice = f"Pass the number of the {reading.line} that has them as {option('header')}."
        raise reading.error(f"there are no column names here. {advice}", start)
    if not first:
        raise reading.error("there is nothing in it. Export the table again.")
    return first


def _read_header(
    first: list[Row], head: Head, reading: Reading, is_tab: bool
) -> tuple[list[Declared], int | None, int]:
    """The columns, the line that names them, and where in `first` the data begins."""
    if reading.header is None:
        return [Declared("")] * head.width, None, 0
    if found := orange.three_rows(first, is_tab, reading):
        return found[0], first[0][0], found[1]
    automatic = reading.header == "auto"
    index, has_names = head.find_names() if automatic else (0, True)
    line, cells = first[index]
    if index and not (index == 1 and first[0][1][0].startswith("```")):
        reading.note(
            f"the table is taken to start here, below {shown(next(filter(None, first[0][1])))}. "
            f"If it starts elsewhere, give the {reading.line} as {option('header')}.",
            line,
        )
    if index and (found := orange.three_rows(first[index:], is_tab, reading)):
        return found[0], line, index + found[1]
    if not has_names and reading.transpose and cells[0]:
        advice = f"If it names the samples, pass {option('header', line)}."
        reading.note(f"this looks like data, and is taken for a feature. {advice}", line)
        return [Declared("")] * head.width, None, index
    if not has_names and not reading.transpose:
        reading.note(
            "this looks like data, so the columns are named x0, x1 and so on. "
            f"If it holds their names, pass {option('header', line)}.",
            line,
        )
        return [Declared("")] * head.width, None, index
    automatic = automatic and not reading.transpose  # samples may be numbered, and labels follow
    if automatic and head.are_numbers_as_names(cells):
        advice = f"If it is data, pass {option('header', None)}."
        reading.note(f"these numbers are taken for column names. {advice}", line)
    start = index + 1
    if automatic and start + 1 < len(first) and head.are_units(first[start][1]):
        advice = f"If it is data, pass {option('header', line)}."
        reading.note(f"this looks like a row of units, and is skipped. {advice}", first[start][0])
        start += 1
    names = [str(cell) for cell in cells]
    names[0] = names[0].removeprefix("# ")  # as numpy.savetxt writes it
    return orange.one_row(names, is_tab), line, start


def _has_row_names(declared: list[Declared], body: list[Row]) -> bool:
    """R's write.table gives each row a name, and that column none."""
    return (
        len({cells[0] for _, cells in body}) == len(body) > 1
        and all(len(cells) == len(declared) + 1 for _, cells in body)
        and any(cells[-1] for _, cells in body)
    )


def _fill(
    grid: Grid,
    rows: Iterable[Row],
    names: list[str],
    header_line: int | None,
    reading: Reading,
    may_be_short: bool,
    block_after: BlockAfter | None,
) -> None:
    """Add the rows of data. Each must have a cell for each of `names`, unless `may_be_short`."""
    width = grid.width
    remarks: list[Row] = []  # lone texts, which are footnotes if no data follows
    previous, repeats = header_line or 0, []

    def add(line: int, cells: list[str]) -> None:
        if (len(cells) < len(names) and not may_be_short) or any(cells[width:]):
            source = f"{reading.line} {header_line} names" if header_line else "most rows have"
            raise reading.error(
                f"this row has {counted(len(cells), 'cell')}, but {source} "
                f"{len(names)} columns. Give each row all its cells, with quotes around any that "
                f"holds the delimiter; or check {option('header')} and "
                f"{option('delimiter')}.",
                line,
            )
        grid.add(line, cells[:width] + [""] * (width - len(cells)))

    first_name = names[0] if header_line and names else None
    for line, cells in rows:
        is_filled = len(cells) == width > 1 and written(cells[1]).strip()
        if is_filled and written(cells[0]) != first_name and not remarks:
            grid.add(line, cells)
            if block_after and (block := block_after(line, width, names)):
                grid.add_block(block)
                line = grid.lines[-1]
        elif not any(cells := _stripped(cells)):
            continue
        elif header_line and cells[: len(names)] == names:
            repeats.append(line)
        elif _is_text_under_numbers(cells, grid, reading) or (
            _is_lone_text(cells, len(names))
            and (remarks or line > previous + 1 or cells[0].startswith(("#", "```")))
        ):
            remarks.append((line, cells))
        else:
            for remark in remarks:
                if len(remark[1]) > 1 or not remark[1][0].startswith("#"):
                    add(*remark)
            remarks.clear()
            add(line, cells)
        previous = line
    if repeats:
        reading.note("the column names stand here again. Each such row is skipped.", repeats[0])
    if remarks and remarks[0][1] != ["```"]:
        line, cells = remarks[0]
        reading.note(f"the table is taken to end above {shown(max(cells))}.", line)


def _is_lone_text(cells: list[str], width: int) -> bool:
    has_room = len(cells) < width or width > 2
    return n_filled(cells) == 1 and has_room and not is_quantity(max(cells))


def _is_text_under_numbers(cells: list[str], grid: Grid, reading: Reading) -> bool:
    """A lone remark in the first column, where the last row of data has a number or a date."""
    text = cells[0]
    if not grid.lines or grid.width < 2 or n_filled(cells) > 1 or is_quantity(text):
        return False
    is_missing = text in NO_NUMBER or text in (reading.missing or ())
    return not is_missing and is_quantity(written(grid.last()[1][0]).strip())


def _drop_total(grid: Grid, reading: Reading) -> None:
    line, cells = grid.last()
    cells = _stripped(cells)
    position = cells.index(label := next(filter(None, cells)))
    if not _TOTAL.fullmatch(label) or label in grid.cells(position).of_rows()[:-1]:
        return
    others = [cell for cell in cells[position + 1 :] if cell not in NO_NUMBER]
    only_numbers = len(others) < grid.width - position - 1 and all(map(is_quantity, others))
    if len(grid.lines) > 2 and (
        only_numbers or any(_ends_in_sum(grid.cells(p).of_rows()) for p in range(grid.width))
    ):
        reading.note(f"this row, {shown(label)}, sums up the others, and is skipped.", line)
        grid.drop_last()


def _ends_in_sum(cells: list[str]) -> bool:
    cells = ["" if cell in NO_NUMBER else cell for cell in cells]
    spelled = spell_numbers(cells, ".") or spell_numbers(cells, ",") or [""]
    *parts, total = (float(text or 0) for text in spelled)
    return sum(map(bool, parts)) > 1 and isclose(sum(parts), total, rel_tol=1e-4)


def _columns(
    grid: Grid,
    declared: list[Declared],
    line: int | None,
    reading: Reading,
    column_lines: list[int] | None = None,
) -> list[Column]:
    names = [normalize("NFC", column.name) for column in declared]
    interpreter = Interpreter(grid, names, reading, column_lines)
    taken = set(names)
    columns: dict[int, Column] = {}
    leading = True  # no feature has come yet
    for position, (_, kind, role, categories) in enumerate(declared):
        if _UNNAMED.fullmatch(names[position]):
            if grid.is_empty(position):
                continue
            if line:
                is_index = leading and (
                    interpreter.always_rises(position) or _is_index(grid.cells(position))
                )
                role = _role_without_name(position, is_index, grid, reading)
            if not names[position]:
                name = f"x{len(columns)}"
                while name in taken:
                    name += "_"
                names[position] = name
        elif role == "weight" and not on_command_line():  # which uses them
            reading.note(f"the row weights in column {shown(names[position])} are not used.")
        leading = leading and role in ("meta", "weight")
        labels = partial(interpreter.categories, position, categories)
        if kind == "discrete":
            parse = labels = partial(labels, also_missing=ORANGE_MISSING)
        else:
            parse = partial(getattr(interpreter, kind), position)
        numbers = partial(interpreter.numbers_or_missing, position)
        cells = partial(_cells, grid, position)
        columns[position] = Column(names[position], parse, role, labels, numbers, cells)
    rename_repeats(list(columns.values()), reading, line)
    for position, column in columns.items():
        names[position] = column.name  # for the interpreter's messages
    return list(columns.values())


def _cells(grid: Grid, position: int) -> list[str]:
    return grid.cells(position).of_rows()


def _is_index(column: Cells) -> bool:
    if len(set(column.labels)) == len(column.codes):
        return True
    # Frames that were put end to end repeat their index, which then counts up in runs.
    pairs = pairwise(column.of_rows())
    steps = sum(a.isdecimal() and len(a) < 19 and b == str(int(a) + 1) for a, b in pairs)
    return 2 * steps > len(column.codes)


def _role_without_name(position: int, is_index: bool, grid: Grid, reading: Reading) -> str:
    subject = f"column {position + 1} has no name"
    advice = "To rank it, give it a name."
    if is_index:
        reading.note(f"{subject} and looks like a saved index, so it is left out. {advice}")
        return "meta"
    cells = grid.cells(position).of_rows()
    if 2 * n_filled(cells) < len(cells):
        row = cells.index(cell := next(filter(None, cells)))
        problem = f"{subject} and few values, such as {shown(cell)}, so it is left out."
        reading.note(f"{problem} {advice}", grid.lines[row])
        return "meta"
    return "feature"
