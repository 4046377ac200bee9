"""A ZIP archive goes wherever a folder does."""

import os
import zipfile

import pytest

import backgammon as bg
from backgammon import formats
from backgammon.formats import _zip
from backgammon.formats._folders import files_in, source_of


def text(length):
    return formats.mat.dumps(bg.Match(length))


def pack(path, files, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(path, "w", method) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return path


def read(path):
    """Each file's match length, or why it was refused."""
    results = []
    for file in files_in(path)[0]:
        try:
            results.append(formats.load(source_of(file)).length)
        except bg.FormatError as error:
            results.append(str(error))
    return results


def test_an_archive_is_read_like_the_folder_that_it_holds(tmp_path):
    files = {"b/2.mat": text(5), "a.txt": text(3), "b/": "", "notes.txt": "Hello", ".DS_Store": "x"}
    archive = pack(tmp_path / "club.zip", files | {"__MACOSX/b/._2.mat": b"\0\5\26\7"})
    assert read(archive) == [3, 5]
    assert [str(file) for file in files_in(archive)[1]] == [f"{archive}{os.sep}notes.txt"]
    assert os.listdir(tmp_path) == ["club.zip"]


def test_a_bad_archive_in_a_folder_does_not_stop_the_others(tmp_path):
    good = pack(tmp_path / "b.zip", {"1.mat": text(3), "2.mat": text(5)})
    (tmp_path / "a.zip").write_bytes(good.read_bytes()[:60])
    photos = pack(tmp_path / "photos.zip", {"1.png": b"\x89PNG"})
    damage, *lengths = read(tmp_path)
    assert "damaged" in damage
    assert lengths == [3, 5]
    assert files_in(tmp_path)[1] == [photos]


def test_archives_are_closed_once_they_are_read(tmp_path):
    psutil = pytest.importorskip("psutil")
    for number in range(3):
        pack(tmp_path / f"{number}.zip", {"1.mat": text(3), "2.txt": text(5), "3.txt": "Hello"})
    files = files_in(tmp_path)[0]
    assert len([source_of(file) for file in files]) == 6
    assert not [each for each in psutil.Process().open_files() if each.path.endswith(".zip")]


@pytest.mark.parametrize("limit", ["MAX_MEMBERS", "MAX_UNPACKED"])
def test_an_archive_past_a_limit_is_refused_whole(tmp_path, monkeypatch, limit):
    archive = pack(tmp_path / "club.zip", {"1.mat": text(3), "2.mat": text(5)})
    size = 2 if limit == "MAX_MEMBERS" else 2 * len(text(3))
    monkeypatch.setattr(_zip, limit, size)
    assert read(archive) == [3, 5]
    monkeypatch.setattr(_zip, limit, size - 1)
    (why,) = read(archive)
    assert f"the limit is {size - 1}" in why


def test_a_member_that_cannot_be_unpacked_says_why(tmp_path):
    archive = pack(tmp_path / "a.zip", {"1.mat": text(3), "2.mat": text(5)}, zipfile.ZIP_STORED)
    content = bytearray(archive.read_bytes())
    archive.write_bytes(content.replace(b"3 point", b"7 point"))
    assert "damaged" in read(archive)[0]
    content[content.index(b"PK\1\2") + 8] |= 1
    archive.write_bytes(content)
    assert "password" in read(archive)[0]
    assert read(archive)[1] == 5
    assert "Deflate" in read(pack(archive, {"1.mat": text(3)}, zipfile.ZIP_BZIP2))[0]


def test_an_archive_without_matches_is_refused_like_an_empty_folder(tmp_path):
    with pytest.raises(bg.BackgammonError, match="holds no"):
        files_in(pack(tmp_path / "empty.zip", {}))


def test_load_says_what_to_do_with_an_archive(tmp_path):
    with zipfile.ZipFile(tmp_path / "club.zip", "w") as archive:
        archive.writestr("a.mat", "")
    with pytest.raises(bg.FormatError, match=r"formats\.table"):
        formats.load(tmp_path / "club.zip")
