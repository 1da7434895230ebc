"""The container format of stored models: a zip of one JSON header and NumPy arrays, no pickle."""

import json
import math
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from tokenize import TokenError
from typing import Any
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

import numpy as np

from siyaq.errors import SiyaqError
from siyaq.io.files import StrPath, get_expansion_limit, write_atomically

HEADER = "header.json"
_CORRUPTION_ERRORS = (
    *(BadZipFile, zlib.error, EOFError, RuntimeError),  # from zipfile
    *(SyntaxError, TokenError, OverflowError),  # from an array's header
    *(KeyError, TypeError, ValueError),
)


def write_archive(
    path: StrPath,
    kind: str,
    version: int,
    header: Mapping[str, Any],
    arrays: Mapping[str, np.ndarray],
    compress: bool = False,
) -> None:
    """Write `header` and `arrays`. Equal content gives equal bytes, and so triggers no rerun."""
    full_header = {"format": f"siyaq-{kind}", "version": version, **header}
    text = json.dumps(full_header, ensure_ascii=False)

    def write_zip(target: Path, method: int) -> ZipFile:
        def create_member(name: str) -> ZipInfo:
            info = ZipInfo(name)  # dated 1980, not now
            info.compress_type = method
            return info

        with ZipFile(target, "w") as archive:
            # A lone surrogate is written as a JSON escape.
            archive.writestr(create_member(HEADER), text.encode(errors="backslashreplace"))
            for name, array in arrays.items():
                with archive.open(create_member(f"{name}.npy"), "w", force_zip64=True) as file:
                    np.lib.format.write_array(file, np.asarray(array), allow_pickle=False)
        return archive

    with write_atomically(path) as temporary_path:
        # `read_archive` would reject a file that exceeds the compression ratio.
        if not compress or _exceeds_compression_ratio(
            write_zip(temporary_path, ZIP_DEFLATED), temporary_path
        ):
            write_zip(temporary_path, ZIP_STORED)


def read_archive(
    path: StrPath, kind: str, version: int
) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
    """Return the header and arrays of an archive of this `kind`, in `version` or earlier."""
    try:
        with ZipFile(path) as archive:
            if _exceeds_compression_ratio(archive, path):
                raise SiyaqError(f"{path} expands past the size limit of a Siyaq {kind} file")
            if {info.compress_type for info in archive.infolist()} - {ZIP_STORED, ZIP_DEFLATED}:
                raise BadZipFile  # zipfile expands the other compression methods without a bound
            with archive.open(HEADER) as file:
                header = json.loads(file.read(archive.getinfo(HEADER).file_size))
            if header["format"] != f"siyaq-{kind}":
                raise SiyaqError(f"{path} is not a Siyaq {kind} file but a {header['format']}")
            if header["version"] > version:
                raise SiyaqError(
                    f"{path} has format version {header['version']}, and this release reads "
                    f"up to {version}: upgrade Siyaq"
                )
            members = [info for info in archive.infolist() if info.filename != HEADER]
            return header, {
                m.filename.removesuffix(".npy"): _read_array(archive, m) for m in members
            }
    except SiyaqError:
        raise
    except OSError as error:
        raise SiyaqError(f"Cannot read {path}: {error.strerror or error}") from None
    except _CORRUPTION_ERRORS:
        raise SiyaqError(f"{path} is damaged, or is not a Siyaq {kind} file") from None


def validate_json_shape(value: Any, shape: Any, name: str = "header") -> None:
    """Raise ValueError unless JSON has a shape such as `{"words": [str], "counts": {str: int}}`."""
    kind: Any = shape if isinstance(shape, type) else type(shape)
    if not isinstance(value, kind):
        raise ValueError(f"its {name} is malformed")
    if isinstance(shape, list):
        if not (isinstance(shape[0], type) and set(map(type, value)) <= {shape[0]}):
            for item in value:
                validate_json_shape(item, shape[0], name)
    elif isinstance(shape, dict) and str in shape:
        validate_json_shape(list(value.values()), [shape[str]], name)
    elif isinstance(shape, dict):
        for key, item_shape in shape.items():
            validate_json_shape(value.get(key), item_shape, key)


def validate_ragged_array(offsets: np.ndarray, values: np.ndarray, limit: float = math.inf) -> None:
    """Raise ValueError unless `offsets` partitions `values`, and these are in [0, `limit`)."""
    if not (
        (offsets.dtype, offsets.ndim, values.dtype, values.ndim) == (np.int64, 1, np.int32, 1)
        and offsets.size
        and (offsets[0], offsets[-1]) == (0, values.size)
        and np.all(offsets[:-1] <= offsets[1:])
        and (not values.size or 0 <= values.min() <= values.max() < limit)
    ):
        raise ValueError("an offset or a word id is out of range")


@contextmanager
def reject_invalid_content(path: StrPath, kind: str) -> Iterator[None]:
    """Convert errors from validating an archive's header and arrays into `SiyaqError`."""
    try:
        yield
    except (LookupError, TypeError, ValueError, OverflowError) as error:
        raise SiyaqError(f"{path} is not a valid {kind}: {error}") from None


def _exceeds_compression_ratio(archive: ZipFile, path: StrPath) -> bool:
    expanded_size = sum(info.file_size for info in archive.infolist())
    return expanded_size > get_expansion_limit(Path(path).stat().st_size)


def _read_array(archive: ZipFile, member: ZipInfo) -> np.ndarray:
    """NumPy allocates whatever shape a file states, and zip verifies a checksum only at the end."""
    with archive.open(member) as file:
        if np.lib.format.read_magic(file) != (1, 0):
            raise BadZipFile
        shape, _, dtype = np.lib.format.read_array_header_1_0(file)
        size = file.tell() + math.prod(shape) * dtype.itemsize
        if dtype.kind not in "biufU" or not dtype.itemsize or size != member.file_size:
            raise BadZipFile
        file.seek(0)
        return np.lib.format.read_array(file, allow_pickle=False)
