"""Tables of a number for each pair: adjacency tables and tables of dissimilarities."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy.sparse import coo_array

from clumps.formats.assembly import graph_of_arcs
from clumps.formats.headers import are_numbered, key_of, names_edge_columns
from clumps.formats.names import is_total, spellings, tidy, unguarded
from clumps.formats.numbers import DASHES, MISSING, as_numbers, is_count, is_number
from clumps.formats.request import Request, at_line, counted, shown
from clumps.formats.tables import TITLE_ROWS, Row, Table
from clumps.model.arrays import Flags, Floats, Indices
from clumps.model.errors import InputError
from clumps.model.graph import RelevanceGraph

_MAX_REMARKS = 10
# Edge lists with no header have up to this many columns, and by chance may have as many rows.
_FEW_COLUMNS = 6
_WORDS = MISSING | {"true", "false"}


class Shape(NamedTuple):
    """Where a matrix starts in a table's head, its columns' names, and whether rows have names."""

    top: int
    columns: list[str] | None
    named_rows: bool
    # The cell above the rows' names, if there is one.
    corner: str | None = None


def read_adjacency(request: Request) -> RelevanceGraph:
    table = Table(request)
    if not table.head:
        return graph_of_arcs(request, [], [np.empty(0, np.int32)] * 2, np.empty(0), None)
    return read_matrix(table, _shape(table) or Shape(0, None, False))


def matrix_shape(table: Table) -> Shape | None:
    """The shape of the table, if it is a matrix and not a list of edges."""
    if table.head and list(map(key_of, table.head[0].cells[:2])) == ["source", "target"]:
        return None
    shape = _shape(table)
    if shape is None:
        return None
    top, columns, named_rows, corner = shape
    body = table.head[top + (columns is not None) :]
    if not body or 2 * sum(map(_is_numeric, body)) <= len(body):
        return None
    width = len(columns) if columns else max(len(row.cells) for row in body) - named_rows
    firsts = [_name(row.cells[0]) for row in body]
    shared = len(set(firsts) & set(columns or ())) if named_rows else 0
    # Rows above that are as full as those below are no titles: they are edges.
    full = sum(len(row.cells) == table.width > 1 for row in table.head[:top])
    distinct = 4 * len(set(firsts)) >= 3 * len(firsts)
    if shared > (corner != "") and 2 * shared > min(len(body), width) and distinct and full < 2:
        return shape
    if full:
        return None
    # id1, id2, id3 number the nodes, where id1, id2 alone would be the ends of an edge.
    numbered = width > 2 and len({name.rstrip("0123456789") for name in columns or ()}) == 1
    if columns and not numbered and names_edge_columns(table, top):
        return None
    if columns and named_rows and not corner and not are_numbered(firsts):
        return shape if len(set(firsts)) == len(firsts) and width > 1 else None
    # Nothing in the names tells, so the table must be square.
    short = max(row.span for row in body) < width and not _are_stairs(body)
    if len(body) > width + 1 or width < 2 or short:
        return None
    height = sum(1 for _ in table.rows(len(table.head) - len(body)))
    if height != width and not (height == width + 1 and _are_stairs(body)):
        return None
    if _are_stairs(body) or width + (named_rows and not columns) > 3:
        unnamed = not (columns or named_rows or _are_stairs(body)) and table.request.kind == "graph"
        return None if unnamed and width <= _FEW_COLUMNS and not _is_matrix_like(body) else shape
    return shape if _is_small_matrix(table, shape, body) else None


def read_matrix(table: Table, shape: Shape) -> RelevanceGraph:
    """Rows are matched to columns by name. A blank or a dash is no arc."""
    request = table.request
    request.check_no_weight_name()
    table.start_at(shape.top)
    what = "adjacency table" if request.kind == "graph" else "table of dissimilarities"
    table.describe(what, shape.columns is not None)
    lines, names, entries = _entries(table, shape)
    rows, columns = _matched(request, names, shape.columns, *entries.shape)
    rows, columns, entries = _without_totals(request, rows, columns, entries)
    for side, line in ((rows, lines), (columns, [table.head[0].line] * len(columns))):
        _check_names(side, line)
    place = {name: row for row, name in enumerate(dict.fromkeys([*rows, *columns]))}
    sources = entries.row
    targets = np.array([place[name] for name in columns], np.int32)[entries.col]
    known = ~np.isnan(entries.data)
    _check_gaps(lines, list(place), sources, targets, known)
    if len(place) > min(len(rows), len(columns)):
        request.notes.append(f"{len(rows):,} rows and {len(columns):,} columns, matched by name")
    weights = None if request.weight is None else entries.data[known]
    return graph_of_arcs(request, list(place), (sources[known], targets[known]), weights, None)


def _is_numeric(row: Row) -> bool:
    """Whether a row is mostly numbers or gaps, after a first cell that may be its name."""
    rest = row.cells[1:200]
    return not rest or 2 * sum(map(_is_value, rest)) > len(rest)


def _is_value(cell: str) -> bool:
    return is_number(cell) or cell.lower() in _WORDS


def _are_stairs(rows: Sequence[Row]) -> bool:
    """Whether the rows are those of a lower triangle."""
    steps = (len(below.cells) - len(row.cells) for row, below in pairwise(rows))
    return len(rows) > 2 and len(rows[0].cells) <= 2 and all(step == 1 for step in steps)


def _top(head: list[Row]) -> int | None:
    """The place of the first row that is no title."""
    widest = max((len(row.cells) for row in head if _is_numeric(row)), default=0)
    for top, row in enumerate(head[:TITLE_ROWS]):
        below = head[top + 1 :]
        if below and not _is_numeric(below[0]):
            continue
        filled = sum(map(bool, row.cells))
        if len(row.cells) >= widest - 1 and (filled > 1 or not row.cells[0] or not below):
            return top
        if _are_stairs(head[top:]) and _is_numeric(row) and _tops_the_stairs(row, below):
            return top
    return None


def _tops_the_stairs(row: Row, below: list[Row]) -> bool:
    """A title or a count can pass for the first row of a lower triangle."""
    if all(_is_zero(other.cells[-1]) for other in below):
        return _is_zero(row.cells[-1])
    return is_number(row.cells[0]) == is_number(below[0].cells[0])


def _is_zero(cell: str) -> bool:
    return cell.startswith("0") and not cell.strip("0.,e+")


def _put_names_first(table: Table) -> None:
    """Find the rows' names in whichever column they are, and leave out columns of remarks."""
    rows = [row for row in table.head if row.span == table.head[-1].span] if table.head else []
    lower = [row.padded(row.span) for row in rows[len(rows) // 2 :]]
    columns = enumerate(zip(*lower, strict=True))
    worded = [place for place, cells in columns if not all(map(_is_value, cells))]
    if worded in ([], [0]) or len(worded) > _MAX_REMARKS:
        return
    # A word among numbers is a fault to report.
    if any(is_number(cells[place]) for cells in lower for place in worded):
        return
    numeric = [place for place in range(rows[0].span) if place not in worded]
    for top, row in enumerate(rows[:TITLE_ROWS]):
        header = set(map(row.padded(row.span).__getitem__, numeric)) - {""}
        for place in worded if len(header) > 1 else ():
            names = {cell for below in rows[top + 1 :] for cell in below.cells[place : place + 1]}
            if 2 * len(names & header) > max(len(names), 2):
                table.keep_columns([place, *numeric])
                return


def _shape(table: Table) -> Shape | None:
    _put_names_first(table)
    top = _top(table.head)
    if top is None:
        return None
    first, *body = table.head[top:]
    cells, firsts = list(map(_name, first.cells)), [_name(row.cells[0]) for row in body]
    widest = max((len(row.cells) for row in body), default=len(cells))
    worded = not all(map(_is_value, firsts))
    no_corner = widest == len(cells) + 1 and bool(cells[0]) and not _are_stairs([first, *body])
    header = table.request.header
    if header is None:
        header = (
            not cells[0]
            or not all(map(_is_value, cells[1:]))
            or (no_corner and set(firsts) <= set(cells))
            or (not is_number(cells[0]) and len(body) > 1 and set(firsts) <= set(cells[1:]))
            or (are_numbered(cells) and table.has_rows(top + 1 + len(cells)))
        )
    if not header:
        # pandas' index, with no header to mark it.
        indexed = len(cells) > 4 and are_numbered([cells[0], *firsts])
        return Shape(top, None, worded or (indexed and table.has_rows(top + len(cells) - 1)))
    if no_corner or (worded and cells[0] and firsts[:2] == cells[:2]):
        return Shape(top, cells, True)
    if worded or not cells[0] or table.has_rows(top + len(cells)):
        return Shape(top, cells[1:], True, cells[0])
    return Shape(top, cells, False)


def _is_matrix_like(rows: list[Row]) -> bool:
    """Whether bare numbers are symmetric, or have one value all along their diagonal."""
    values = [row.padded(len(rows)) for row in rows]
    diagonal = {cells[place] for place, cells in enumerate(values)}
    return len(diagonal) == 1 or [list(cells) for cells in zip(*values, strict=True)] == values


def _is_small_matrix(table: Table, shape: Shape, body: list[Row]) -> bool:
    """Two or three columns of numbers, and as many rows, could as well be edges."""
    values = [row.cells[shape.named_rows :] for row in body]
    hollow = all(_is_zero("".join(row[place : place + 1])) for place, row in enumerate(values))
    counted_columns = shape.columns and are_numbered(shape.columns) and shape.named_rows
    if counted_columns or table.request.kind != "graph":
        return hollow
    if len(values) < 3 or table.request.weight is None:
        return False
    if any(len(row) != 3 or not all(map(is_number, row)) for row in values):
        return False
    whole = all(is_count(cell) for row in values for cell in row[:2])
    mirrored = [list(column) for column in zip(*values, strict=True)] == values
    if hollow and whole and not (mirrored or shape.columns):
        raise InputError(
            "three rows of three numbers may be edges or a matrix; "
            "give format='adjacency' for a matrix, or source= and target= for edges"
        )
    return hollow or (mirrored and not whole)


def _name(cell: str) -> str:
    return unguarded(tidy(cell))


def _body(table: Table, shape: Shape) -> Iterator[Row]:
    known = set(shape.columns or ())
    for row in table.rows(shape.columns is not None):
        # A lone phrase that names no column is a note under the table.
        lone = shape.named_rows and known and len(row.cells) == 1 and " " in row.cells[0]
        if not lone or _name(row.cells[0]) in known:
            yield row


def _entries(table: Table, shape: Shape) -> tuple[list[int], list[str] | None, coo_array]:
    """Each row's line and name, and the cells that say something, with NaN for NA."""
    skip, distances = int(shape.named_rows), table.request.kind != "graph"
    mark = table.decimal_mark(
        (row.line, cell) for row in _body(table, shape) for cell in row.cells[skip:]
    )
    lines, names, spans, places, values = [], [], [], [], []
    for row in _body(table, shape):
        if shape.columns:
            row.check_width(len(shape.columns) + skip)
        cells = row.cells[skip:]
        numbers, given = _numbers(row.line, cells, mark)
        kept = np.flatnonzero(given if distances else numbers)
        lines.append(row.line)
        names.append(_name(row.cells[0]))
        spans.append(row.span - skip)
        places.append(kept.astype(np.int32))
        values.append(numbers[kept])
    width = len(shape.columns) if shape.columns is not None else len(lines)
    _check_spans(lines, spans, places, width)
    rows = np.repeat(np.arange(len(lines), dtype=np.int32), list(map(len, places)) or 0)
    columns = np.concatenate([np.empty(0, np.int32), *places])
    entries = coo_array((np.concatenate([[], *values]), (rows, columns)), (len(lines), width))
    return lines, names if shape.named_rows else None, entries


def _numbers(line: int, cells: list[str], mark: str) -> tuple[Floats, Flags]:
    """A row's numbers, with 0 for a blank and NaN for NA; and which are not blank."""
    given, spelled, words = np.ones(len(cells), np.bool_), cells, {}
    if not _WORDS.isdisjoint(map(str.lower, set(cells))):
        words = {place: cell.lower() for place, cell in enumerate(cells) if cell.lower() in _WORDS}
        spelled = ["0" if place in words else cell for place, cell in enumerate(cells)]

    def fault(place: int) -> InputError:
        return at_line(line, f"{shown(cells[place])} is not a finite number; correct it")

    numbers = as_numbers(spelled, fault, mark)
    for place, word in words.items():
        given[place] = word not in DASHES
        numbers[place] = np.nan if given[place] and word in MISSING else word == "true"
    return numbers, given


def _check_spans(lines: list[int], spans: list[int], places: list[Indices], width: int) -> None:
    """A row that lacks a cell would put its numbers in the wrong columns."""
    triangle = any(spans == list(range(n, n + len(spans))) for n in (0, 1))
    for line, span, kept in zip(lines, spans, places, strict=True):
        if (span < width and not triangle) or kept.max(initial=-1) >= width:
            raise at_line(
                line,
                f"the row has {counted(span, 'value')} where the matrix has {width:,} columns; "
                "correct it, or give header= or separator=",
            )


def _matched(
    request: Request, rows: list[str] | None, columns: list[str] | None, height: int, width: int
) -> tuple[list[str], list[str]]:
    """Names for both sides, with one spelling for each."""
    if rows is None or columns is None:
        if height != width:
            raise InputError(
                f"there are {height:,} rows and {width:,} columns; "
                "name both in a matrix that is not square, or give header="
            )
        names = rows or columns or list(map(str, range(height)))
        return names, names
    spelled = spellings([*rows, *columns])
    rows, columns = ([spelled[name] for name in side] for side in (rows, columns))
    if height != width or set(rows) == set(columns):
        return rows, columns
    # R makes a header's names fit for variables: New.York, X2020.
    if all(key_of(b) in (key_of(a), f"x{key_of(a)}") for a, b in zip(rows, columns, strict=True)):
        return rows, rows
    if are_numbered(columns) and (are_numbered(rows) or set(rows).isdisjoint(columns)):
        return rows, rows
    if not set(rows).isdisjoint(columns):
        return rows, columns
    if are_numbered(rows):
        return columns, columns
    if request.format != "adjacency":
        raise InputError(
            f"the table is square, but its rows ({shown(rows[0])}, ...) and columns "
            f"({shown(columns[0])}, ...) share no name; name them alike, or give "
            "format='adjacency' if they are different nodes"
        )
    return rows, columns


def _without_totals(
    request: Request, rows: list[str], columns: list[str], entries: coo_array
) -> tuple[list[str], list[str], coo_array]:
    """Drop a last row or column that is called a total, and is one."""
    sides = [rows, columns]
    for axis, names in enumerate(sides):
        if len(names) > 2 and is_total(names[-1]):
            last, values = entries.coords[axis] == len(names) - 1, np.nan_to_num(entries.data)
            if np.isclose(values[last].sum(), values[~last].sum(), rtol=0.01):
                sides[axis] = names[:-1]
                entries.resize(tuple(map(len, sides)))
                request.notes.append(f"the {('row', 'column')[axis]} {names[-1]!r} left out")
    return sides[0], sides[1], entries


def _check_names(names: list[str], lines: list[int]) -> None:
    uses = Counter(names)
    for name, line in zip(reversed(names), reversed(lines[: len(names)]), strict=True):
        if not name or uses[name] > 1:
            problem = f"the name {shown(name)} is there twice" if name else "a name is blank"
            raise at_line(line, f"{problem}; give each row and column a name of its own")


def _check_gaps(
    lines: list[int], nodes: list[str], sources: Indices, targets: Indices, known: Flags
) -> None:
    """NA may stand on the diagonal, or fill a whole triangle."""
    gaps = np.flatnonzero(~known & (sources != targets))
    above = sources[gaps] < targets[gaps]
    whole = len(gaps) == len(nodes) * (len(nodes) - 1) // 2 and above.all() == above.any()
    if len(gaps) and not whole:
        source, target = sources[gaps[0]], targets[gaps[0]]
        raise at_line(
            lines[source],
            f"the value for {shown(nodes[source])} and {shown(nodes[target])} is missing; "
            "give a number, or leave the cell blank if they are unrelated",
        )
