"""Wallets, as the downloaded zip or as a folder. Everything here blocks, so call it on a thread."""

from __future__ import annotations

import os
import ssl
from pathlib import Path, PurePosixPath

from selectai_tui.backends.oracle.tnsnames import read_entries
from selectai_tui.core.errors import FileProblem, WalletPasswordProblem
from selectai_tui.core.files import expanded, make_private_folder

MEMBER_BYTES = 1_048_576
TNSNAMES = "tnsnames.ora"
PEM = "ewallet.pem"

_DOWNLOAD = "Download the wallet again from the database's page in the cloud console."
_INCLUDE_DEPTH = 4  # Oracle's own limit for IFILE, which also ends a cycle.


def wallet_aliases(path: str | Path) -> list[str]:
    """The aliases of a wallet or a TNS_ADMIN folder, with `_low` first: chat needs no parallel query."""
    return sorted(wallet_entries(path), key=lambda alias: not alias.endswith("_low"))


def wallet_entries(path: str | Path) -> dict[str, str]:
    """Connect strings by lower-case alias."""
    return _entries(expanded(path), TNSNAMES, _INCLUDE_DEPTH)


def wallet_needs_password(path: str | Path) -> bool:
    """False too for a folder that holds only tnsnames.ora."""
    return b"ENCRYPTED" in (_find(expanded(path), PEM) or b"")


def wallet_has(path: str | Path, name: str) -> bool:
    return _find(expanded(path), name) is not None


def unpack_wallet(zip_path: str | Path, folder: str | Path) -> None:
    """Copy the two files that the driver needs into a folder that only this user can read."""
    files = {name: _read(expanded(zip_path), name) for name in (TNSNAMES, PEM)}
    try:
        make_private_folder(Path(folder))
        Path(folder).chmod(0o700)
        for name, content in files.items():
            with open(Path(folder, name), "wb", opener=lambda to, flags: os.open(to, flags, 0o600)) as file:
                file.write(content)
    except OSError as error:
        raise FileProblem(
            f"The wallet could not be unpacked into {folder}.",
            "Check that the folder is writable and the disk has room.",
            str(error),
        ) from None


def load_wallet(context: ssl.SSLContext, path: str | Path, password: str | None) -> None:
    """Teach `context` the wallet's certificates and key.

    Left to the driver, a missing password is asked for on the terminal and a wrong one is ignored.
    """
    import tempfile

    pem = _read(expanded(path), PEM)
    encrypted = b"ENCRYPTED" in pem
    if encrypted and not password:
        raise WalletPasswordProblem(
            "The wallet needs its password.",
            "Give the one chosen when the wallet was downloaded; it is not the database password.",
        )
    # OpenSSL reads keys only from files.
    with tempfile.TemporaryDirectory() as private:
        file = Path(private, PEM)
        file.write_bytes(pem)
        trusted = False
        try:
            context.load_verify_locations(file)
            trusted = True
            if b"PRIVATE KEY" in pem:
                context.load_cert_chain(file, password=password or "")
            return
        except (ssl.SSLError, ValueError) as error:
            details = str(error)
    if trusted and encrypted:
        raise WalletPasswordProblem(
            "The wallet password is wrong.",
            "Give the one chosen when the wallet was downloaded, or download it again with a new one.",
            details,
        )
    raise FileProblem(f"The {PEM} in {path} is damaged.", _DOWNLOAD, details)


def _entries(place: Path, name: str, depth: int) -> dict[str, str]:
    entries: dict[str, str] = {}
    for alias, value in read_entries(_read(place, name), str(place / name)):
        if alias != "ifile":
            entries[alias] = value
        elif depth:
            included = place / value.strip('"')
            entries |= _entries(included.parent, included.name, depth - 1)
    return entries


def _read(place: Path, name: str) -> bytes:
    content = _find(place, name)
    if content is None:
        raise FileProblem(f"There is no {name} in {place}.", f"Check the path. {_DOWNLOAD}")
    return content


def _find(place: Path, name: str) -> bytes | None:
    try:
        if not place.is_dir():
            content = _find_in_zip(place, name)
        elif (place / name).is_file():
            with (place / name).open("rb") as file:
                content = file.read(MEMBER_BYTES + 1)
        else:
            content = None
    except OSError as error:
        raise FileProblem(
            f"{place} is missing or cannot be read.", "Give the path of a wallet's zip or folder.", str(error)
        ) from None
    if content and len(content) > MEMBER_BYTES:
        raise FileProblem(f"The {name} in {place} is over the limit of 1 MB.", "Check that it is a wallet.")
    return content


def _find_in_zip(path: Path, name: str) -> bytes | None:
    import zipfile
    import zlib

    try:
        with zipfile.ZipFile(path) as archive:
            # A wallet that was zipped again has its files in a folder.
            members = [member for member in archive.namelist() if PurePosixPath(member).name == name]
            if not members:
                return None
            with archive.open(min(members, key=len)) as file:
                return file.read(MEMBER_BYTES + 1)
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise FileProblem(
            f"{path} is not a readable wallet zip.", f"Give the zip or its folder. {_DOWNLOAD}", str(error)
        ) from None
