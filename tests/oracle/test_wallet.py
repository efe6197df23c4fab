import os
import subprocess
import sys
import zipfile

import pytest

from selectai_tui.backends.oracle.wallet import (
    MEMBER_BYTES,
    unpack_wallet,
    wallet_aliases,
    wallet_entries,
    wallet_needs_password,
)
from selectai_tui.core.errors import FileProblem
from tests.standin.wallet import write_wallet

TNSNAMES = """\
# Café (comment
a_high = (description=(address=(host=a))  # ) a stray bracket
   (security=(ssl_server_cert_dn="CN=#1 (x")))

B, b_low
  = (description=(address=(host=b)))
easy = db:1521/sales
"""


@pytest.fixture
def files(tmp_path):
    return write_wallet(tmp_path / "my wallets", 1522, "wallet-Passw0rd")


def zip_of(path, members):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return path


def test_a_zip_and_a_folder_offer_the_low_alias_first(files):
    for path in files.zip, files.folder:
        assert wallet_aliases(path) == ["demo_low", "demo_high", "demo_medium"]
        assert wallet_needs_password(path)


@pytest.mark.parametrize(
    ("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("cp1252", "\r\n")]
)
def test_a_tns_admin_folder_as_editors_save_it(tmp_path, encoding, newline):
    (tmp_path / "tnsnames.ora").write_text(TNSNAMES, encoding, newline=newline)
    assert wallet_aliases(tmp_path) == ["b_low", "a_high", "b", "easy"]
    assert wallet_entries(tmp_path)["easy"] == "db:1521/sales"
    assert not wallet_needs_password(tmp_path)


def test_included_files_are_read_even_in_a_cycle(tmp_path):
    (tmp_path / "tnsnames.ora").write_text('a = db/a\nIFILE = "more.ora"\n')
    (tmp_path / "more.ora").write_text("b = db/b\nifile=tnsnames.ora\n")
    assert wallet_entries(tmp_path) == {"a": "db/a", "b": "db/b"}


@pytest.mark.parametrize(
    "entry", ["c = (description=(address=(host=c))\nd = db/d", "no equals sign", ")", "c ="]
)
def test_a_broken_entry_is_named_with_its_line(tmp_path, entry):
    (tmp_path / "tnsnames.ora").write_text(TNSNAMES + entry, "utf-8")
    with pytest.raises(FileProblem, match=r"tnsnames\.ora has a mistake in the entry at line 8\."):
        wallet_aliases(tmp_path)


def test_unpacking_writes_two_private_files(files, tmp_path):
    folder = tmp_path / "wallets" / "sales"
    unpack_wallet(files.zip, folder)
    assert sorted(os.listdir(folder)) == ["ewallet.pem", "tnsnames.ora"]  # noqa: PTH208
    assert (folder / "ewallet.pem").read_bytes() == (files.folder / "ewallet.pem").read_bytes()
    if os.name == "posix":
        assert [path.stat().st_mode & 0o777 for path in (folder, *folder.iterdir())] == [0o700, 0o600, 0o600]


def test_a_wallet_that_was_zipped_again_with_its_folder(tmp_path):
    members = {"W/tnsnames.ora": "a = db/a", "W/ewallet.pem": "key", "__MACOSX/W/._ewallet.pem": "junk"}
    unpack_wallet(zip_of(tmp_path / "w.zip", members), tmp_path / "out")
    assert (tmp_path / "out" / "ewallet.pem").read_text() == "key"


@pytest.mark.parametrize(
    ("members", "problem"),
    [
        ({"tnsnames.ora": "a = db/a"}, "There is no ewallet.pem"),
        ({"ewallet.pem": "key"}, "There is no tnsnames.ora"),
        ({"tnsnames.ora": "a = db/a", "ewallet.pem": "x" * (MEMBER_BYTES + 1)}, "limit of 1 MB"),
    ],
    ids=["pem", "tnsnames", "size"],
)
def test_a_bad_zip_is_named_and_unpacks_nothing(tmp_path, members, problem):
    with pytest.raises(FileProblem, match=problem):
        unpack_wallet(zip_of(tmp_path / "w.zip", members), tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_what_is_no_wallet_is_named(files, tmp_path):
    with pytest.raises(FileProblem, match="missing or cannot be read"):
        wallet_aliases(tmp_path / "nowhere")
    files.zip.write_bytes(files.zip.read_bytes()[:200])
    with pytest.raises(FileProblem, match="not a readable wallet zip"):
        wallet_aliases(files.zip)


def test_the_connection_form_does_not_pay_for_the_driver():
    modules = ", ".join(f"selectai_tui.backends.oracle.{name}" for name in ("address", "login", "wallet"))
    subprocess.run(
        [sys.executable, "-c", f"import sys, {modules}; sys.exit('oracledb' in sys.modules)"], check=True
    )
