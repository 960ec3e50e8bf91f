"""The texts to label as a table, as a workbook, and as files for doccano and Label Studio."""

import itertools
import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import openpyxl
from lxml import etree
from openpyxl.cell import WriteOnlyCell
from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE
from openpyxl.styles import Alignment, Font
from openpyxl.worksheet.datavalidation import DataValidation

from layershift.assessment.new_labels import CANNOT_TELL, NONE_OF_THESE, TO_LABEL
from layershift.assessment.sheets.reading import TOOLS_ID
from layershift.corpora.labels import label_key
from layershift.disk import atomic_write, write_json
from layershift.hashing import file_hash
from layershift.registry.tasks import TAGGING, TASKS, TaskName
from layershift.segmentation import shortened

Rows = Sequence[Mapping[str, Any]]

_WIDTHS = {"A": 4, "B": 14, "C": 7, "D": 28, "E": 100}  # by column, in characters
_WRAPPED = Alignment(wrap_text=True, vertical="top")


def write_sheets(
    folder: Path, rows: Rows, classes: Iterable[str], task: TaskName = "single_label"
) -> list[Path]:
    """Gives the four files of texts. One that was edited stays, and the next gets a number."""
    by_key = {label_key(name): name for name in (NONE_OF_THESE, CANNOT_TELL)}
    choices = [*(name for name in classes if label_key(name) not in by_key), *by_key.values()]
    choices = choices[:-2] if task in TAGGING else choices
    tasks = [{"text": row["text"], TOOLS_ID: row["id"], "domain": row["domain"]} for row in rows]
    writers: dict[str, Callable[[Path], None]] = {
        # The byte order mark tells Excel the encoding.
        "to_label{}.csv": lambda path: TO_LABEL.write(path, rows, encoding="utf-8-sig"),
        "to_label{}.xlsx": lambda path: _write_workbook(path, rows, choices, task),
        "doccano/to_label{}.jsonl": lambda path: _write_for_doccano(path, tasks),
        "label_studio/to_label{}.json": lambda path: write_json(path, [{"data": t} for t in tasks]),
    }
    record = folder / ".last-written"
    untouched, paths = record.read_text().split() if record.is_file() else [], []
    for name, write in writers.items():
        free = (folder / name.format(f"-{n}" if n > 1 else "") for n in itertools.count(1))
        paths.append(next(p for p in free if not p.exists() or file_hash(p) in untouched))
        with atomic_write(paths[-1]) as partial:
            write(partial)
    record.write_text("\n".join(map(file_hash, paths)))
    write_json(folder / "doccano/labels.json", [{"text": name} for name in choices])
    (folder / "label_studio/config.xml").write_bytes(_label_studio_config(choices, task))
    return paths


def _write_workbook(path: Path, rows: Rows, choices: Sequence[str], task: TaskName) -> None:
    workbook = openpyxl.Workbook(write_only=True)
    sheet, listed = workbook.create_sheet("to_label"), workbook.create_sheet("classes")
    for column, width in _WIDTHS.items():
        sheet.column_dimensions[column].width = width
    sheet.column_dimensions["D"].number_format = "@"  # so that a label such as 1-2 stays text
    sheet.freeze_panes, listed.sheet_state = "A2", "hidden"
    # Excel asks about any other label, and then takes it: it may be a new class.
    drop_down = DataValidation(
        "list",
        f"classes!$A$1:$A${len(choices)}",
        allow_blank=True,
        showErrorMessage=True,
        errorStyle="warning",
        error="This is none of the listed classes. Keep it as a new class?",
    )
    if task != "single_label":  # the list gives way to a hint
        hint = f"{TASKS[task].how_to_write} The classes are {', '.join(choices)}."
        drop_down = DataValidation(showInputMessage=True, prompt=shortened(_printable(hint), 250))
        listed.sheet_state = "visible"
    drop_down.add(f"D2:D{max(2, len(rows) + 1)}")
    sheet.data_validations.append(drop_down)
    sheet.append([_cell(sheet, name, font=Font(bold=True)) for name in TO_LABEL.columns])
    for row in rows:
        text = _cell(sheet, row["text"], alignment=_WRAPPED)
        sheet.append([row["id"], _cell(sheet, row["domain"]), row["row"], None, text])
    for name in choices:
        listed.append([_cell(listed, name)])
    workbook.save(path)


def _cell(sheet: Any, text: str, **style: Any) -> Any:
    """Text, even if it starts with an equals sign."""
    cell = WriteOnlyCell(sheet, _printable(text))
    cell.data_type = "s"
    for name, value in style.items():
        setattr(cell, name, value)
    return cell


def _printable(text: str) -> str:
    """Without the characters that XML cannot hold."""
    return ILLEGAL_CHARACTERS_RE.sub(" ", text).translate({0xFFFE: " ", 0xFFFF: " "})


def _write_for_doccano(path: Path, tasks: Rows) -> None:
    """In ASCII, since doccano guesses the encoding, and takes a few accents for Latin-1."""
    path.write_text("".join(f"{json.dumps({**task, 'label': []})}\n" for task in tasks))


def _label_studio_config(choices: Sequence[str], task: TaskName) -> bytes:
    view = etree.Element("View")
    etree.SubElement(view, "Text", name="text", value="$text")
    tag, how = "Choice", {"choice": "single" if task == "single_label" else "multiple"}
    if task in TAGGING:
        tag, how = "Label", {}
    field = etree.SubElement(view, f"{tag}s", {"name": "label", "toName": "text"} | how)
    for name in choices:
        etree.SubElement(field, tag, value=_printable(name))
    return bytes(etree.tostring(view, encoding="utf-8", pretty_print=True))
