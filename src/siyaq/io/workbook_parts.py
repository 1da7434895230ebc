"""Adaptation of the XML parts of a workbook that openpyxl rejects or misreads."""

import io
import re
from typing import IO, Any, cast, override
from zipfile import ZipFile

from openpyxl.cell.text import Text
from openpyxl.reader.excel import ExcelReader
from openpyxl.styles.stylesheet import apply_stylesheet
from openpyxl.workbook.properties import CalcProperties
from openpyxl.xml.constants import ARC_STYLE, SHARED_STRINGS, SHEET_MAIN_NS
from openpyxl.xml.functions import Element, SubElement, fromstring, iterparse, tostring

ROOT_TAG_SIZE = 16_384  # bytes at the start of a part, in which its namespaces are declared

# The built-in dates and times of Chinese, Japanese, Korean and Thai (ECMA-376 Part 1, 18.8.30).
_LOCALIZED_DATE_FORMAT_IDS = set(map(str, (*range(27, 37), *range(50, 59), *range(71, 82))))
_DATE_FORMAT_ID = "22"
_ROOT_TAG = re.compile(rb"<[^?!][^>]*>")
_STRICT_NAMESPACE = re.compile(rb"http://purl\.oclc\.org/ooxml/(spreadsheetml|officeDocument)/")
_TRANSITIONAL_NAMESPACE = rb"http://schemas.openxmlformats.org/\1/2006/"


class WorkbookReader(ExcelReader):
    """Loads only the parts that determine cell values, into the read-only workbook `wb`."""

    def __init__(self, file: IO[bytes], keep_formulas: bool):
        super().__init__(file, read_only=True, data_only=not keep_formulas, keep_links=False)
        self.archive = _AdaptedArchive(file)

    @override
    def read(self) -> None:
        self.read_manifest()
        self.read_strings()
        self.read_workbook()
        apply_stylesheet(self.archive, self.wb)
        self.read_worksheets()
        # openpyxl defaults this attribute to true, unlike the standard.
        root = fromstring(self.archive.read(self.parser.workbook_part_name))
        flags = {element.get("fullCalcOnLoad") for element in root.iterfind("{*}calcPr")}
        self.wb.calculation = CalcProperties(fullCalcOnLoad=bool(flags & {"1", "true"}))

    @override
    def read_strings(self) -> None:
        """Keep the escapes. openpyxl removes x005F_, which turns a literal _x000D_ into one."""
        if part := self.package.find(SHARED_STRINGS):
            with self.archive.open(part.PartName[1:]) as file:
                for _, element in iterparse(file):
                    if element.tag == f"{{{SHEET_MAIN_NS}}}si":
                        text = cast(Text, Text.from_tree(element))
                        self.shared_strings.append(text.content)
                        element.clear()

    @override
    def read_chartsheet(self, sheet: Any, rel: Any) -> None:
        """Skip a chart sheet, which has no cells."""


class _AdaptedArchive(ZipFile):
    """Presents Strict Open XML as Transitional, and reduces the styles to number formats."""

    @override
    def open(self, name: Any, *arguments: Any, **options: Any) -> Any:
        file = super().open(name, *arguments, **options)
        if name == ARC_STYLE:
            with file:
                return io.BytesIO(_extract_number_formats(file.read()))
        prefix = _ROOT_TAG.sub(
            lambda tag: _STRICT_NAMESPACE.sub(_TRANSITIONAL_NAMESPACE, tag[0]),
            file.read(ROOT_TAG_SIZE),
            count=1,
        )
        return _PrefixedStream(prefix, file)


class _PrefixedStream(io.RawIOBase):
    """Reads `prefix`, and then the rest of `file`."""

    def __init__(self, prefix: bytes, file: Any):
        self.prefix = io.BytesIO(prefix)
        self.file = file

    @override
    def readinto(self, buffer: Any) -> int:
        return self.prefix.readinto(buffer) or self.file.readinto(buffer)

    @override
    def close(self) -> None:
        self.file.close()
        super().close()


def _extract_number_formats(stylesheet: bytes) -> bytes:
    """Return `stylesheet` without fonts, fills and borders, which openpyxl validates strictly."""
    source, result = fromstring(stylesheet), Element("styleSheet")
    custom_formats = {
        element.get("numFmtId", "0"): element.get("formatCode", "")
        for element in source.iterfind("{*}numFmts/{*}numFmt")
    }
    number_formats, cell_styles = SubElement(result, "numFmts"), SubElement(result, "cellXfs")
    for format_id, code in custom_formats.items():
        SubElement(number_formats, "numFmt", numFmtId=format_id, formatCode=code)
    for style in source.iterfind("{*}cellXfs/{*}xf"):
        format_id = style.get("numFmtId", "0")
        if format_id in _LOCALIZED_DATE_FORMAT_IDS and format_id not in custom_formats:
            format_id = _DATE_FORMAT_ID
        SubElement(cell_styles, "xf", numFmtId=format_id)
    return cast(bytes, tostring(result))  # openpyxl's version encodes as UTF-8
