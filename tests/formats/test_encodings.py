"""Bytes become text: Unicode always, and the usual code pages by a guess that is named."""

import io

import pytest

import backgammon as bg
from backgammon import formats
from backgammon.formats import mat, sgf, xg
from transcripts import SAMPLE, random_match, read, summary
from xg_files import container, match_records, patched

TURKISH = [
    *("Ayşe", "Doğan", "İsmail", "Tuğçe", "Şükrü", "Gökhan", "Barış", "Çağrı", "Özgür", "Gül"),
    *("Ümit", "Işıl", "Oğuz", "Çiğdem", "Yiğit", "Ömer", "Hüseyin", "Şule", "Aslı", "Pınar"),
    *("Ertuğrul", "Büşra", "Işık", "şeşbeş", "düşeş34", "Ayşe Yılmaz", "Ağaç Işığı İz"),
    *("MEHMET ŞAHİN", "ÇAĞRI ÖZTÜRK", "Can Öz", "ŞÜKRÜ", "BÜŞRA", "ÜLKÜ"),
]
WESTERN = ["Søren", "João", "Jürgen", "José", "Hélène", "Frédéric", "Thérèse", "O’Neil"]
LONG = random_match(0, 5, players=("north", "south"))
TEXTS = {
    "short mat": SAMPLE,
    "long mat": mat.dumps(LONG),
    "late names": "; filler\n" * 3_000 + SAMPLE + "; filler\n" * 9_000,
    "sgf": sgf.dumps(LONG),
    "short sgf": "(;FF[4]GM[6]AP[a site]MI[length:5]PW[north]PB[south];W[31hefe];B[65aggl])",
}


def load(content, **options):
    return formats.load(io.BytesIO(content), pytest.fail, **options)


@pytest.mark.parametrize("kind", TEXTS)
def test_turkish_and_western_names_are_read_with_a_warning(kind):
    for name in [*TURKISH, *WESTERN][:: 4 if kind == "late names" else 1]:
        with pytest.warns(UnicodeWarning, match="encoding=") as warned:
            match = load(TEXTS[kind].replace("north", name).encode("cp1254"))
        assert (match.players[0], [each.filename for each in warned]) == (name, [__file__])


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-be"]
)
@pytest.mark.parametrize("kind", ["short mat", "sgf"])
def test_unicode_is_never_taken_for_a_code_page(kind, encoding):
    for name in ("north", "Ayşe", "Şükrü 名", "Γιώργος", "שלום", "😀😀", "Ã©", "ßßßÞÞ×÷", "éèéèéè"):
        text = TEXTS[kind].replace("north", name).replace("\n", "\r\n")
        assert load(text.encode(encoding)).players == (name, "south")


@pytest.mark.parametrize("write", [mat.dumps, sgf.dumps, formats.json.dumps])
def test_a_name_cannot_declare_an_encoding(write):
    names = "(;CA[cp037]", "Ayşe"
    assert load(write(bg.Match(5, players=names)).encode()).players == names


@pytest.mark.parametrize("end", ["", "\n"])
def test_utf_8_that_looks_like_noise_is_not_taken_for_utf_16(end):
    for name in ("éèéèéè", "no\x1b[2Jrth", "-=*#*=-"):
        text = f"(;PW[{name}]PB[south]GM[6];W[31hefe]){end}"
        assert load(text.encode()).players == (name, "south")


def test_a_name_that_is_cut_within_a_character_in_a_tag_garbles_no_other():
    tag = b'; [Player 1 "' + ("ş" * 16).encode()[:31] + b'"]\n'
    assert load(tag + SAMPLE.replace("south", "Gül").encode()).players[1] == "Gül"


def test_utf_8_is_recognised_however_late_it_shows():
    assert load(TEXTS["late names"].replace("north", "Şükrü").encode()).players[0] == "Şükrü"


def test_a_byte_order_mark_overrules_the_encoding_that_sgf_named_before_an_editor_changed_it():
    text = "(;GM[6]CA[cp1254]PW[Şükrü]PB[south];W[31hefe])"
    assert load(text.encode("utf-8-sig")).players == load(text.encode("cp1254")).players


@pytest.mark.parametrize("end", [b"\0", b"\0" * 4_000, b"\x1a"], ids=["zero", "padding", "ctrl-z"])
def test_what_old_programs_put_at_the_end_is_passed_over(end):
    assert load(SAMPLE.replace("north", "Ayşe").encode() + end).players[0] == "Ayşe"


@pytest.mark.parametrize(
    ("name", "encoding"),
    [("Dvořák", "cp1250"), ("Γιώργος", "cp1253"), ("Иван", "cp1251"), ("山田、", "cp932")],
)
def test_other_alphabets_are_never_misread_in_silence_and_need_their_encoding(name, encoding):
    for text in SAMPLE, TEXTS["short sgf"]:
        content = text.replace("north", name).encode(encoding)
        with pytest.warns(UnicodeWarning, match="encoding="):
            assert summary(load(content))[1:] == summary(load(text.encode()))[1:]
        with pytest.warns(UnicodeWarning):
            assert load(content).players[1] == "south"
        assert load(content, encoding=encoding).players[0] == name


@pytest.mark.parametrize(("encoding", "cause"), [("utf-8", "position 25"), ("klingon", "klingon")])
def test_an_encoding_that_does_not_fit_is_refused(encoding, cause):
    with pytest.raises(bg.FormatError, match=cause):
        mat.loads(SAMPLE.replace("north", "山田").encode("shift_jis"), encoding=encoding)


def test_plain_comments_and_old_names_of_extreme_gammon_are_decoded_alike():
    header, *records = match_records(read(SAMPLE)[0])
    for name in TURKISH:
        old = patched(header, (552, "i", 20), (9, "41p", name.encode("cp1254")), (576, "i", 0))
        with pytest.warns(UnicodeWarning):
            match = xg.loads(container([old, *records], [f"{name} iyi".encode("cp1254")]))
        assert (match.players[0], match.notes.comment) == (name, f"{name} iyi")
    content = container([patched(header, (576, "i", 0)), *records], ["Ход".encode("cp1251")])
    assert xg.loads(content, encoding="cp1251").notes.comment == "Ход"


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("kind", ["short mat", "sgf", "short sgf"])
@pytest.mark.parametrize(("name", "given"), [("Michał", "cp1250"), ("Иван", "cp1251")])
def test_one_setting_reads_old_files_and_unicode_ones(kind, name, given):
    for encoding in given, "utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32":
        content = TEXTS[kind].replace("north", name).encode(encoding)
        assert load(content, encoding=given).players[0] == name
        with pytest.raises(bg.FormatError, match="klingon"):
            load(content, encoding="klingon")


def test_an_encoding_that_uses_only_ascii_bytes_is_applied():
    content = SAMPLE.replace("north", "山田").encode("iso2022_jp")
    assert load(content, encoding="iso2022_jp").players[0] == "山田"


def test_an_open_text_file_forces_an_encoding():
    content = SAMPLE.replace("north", "郑伟").encode("gbk")
    assert content.decode() != content.decode("gbk")
    assert formats.load(io.TextIOWrapper(io.BytesIO(content), "gbk")).players[0] == "郑伟"


@pytest.mark.parametrize("encoding", [None, "cp1250"])
def test_a_stray_byte_after_a_byte_order_mark_garbles_no_name(encoding):
    content = SAMPLE.replace("north", "Ayşe").encode("utf-8-sig") + b"; caf\xe9"
    with pytest.warns(UnicodeWarning):
        assert load(content, encoding=encoding).players[0] == "Ayşe"


@pytest.mark.parametrize("mark", ['"', "]", "\\"])
def test_a_cut_name_may_hold_punctuation(mark):
    cut = f"{mark}x{'ş' * 15}".encode()[:31]
    escaped = cut if mark == '"' else b"\\" + cut
    match = load(b"(;GM[6]PW[" + escaped + "]PB[Gül];W[31hefe])".encode())
    assert match.players == (cut.decode(errors="replace"), "Gül")
    tag = b'; [Player 1 "' + cut + b'"]\n'
    assert load(tag + SAMPLE.replace("south", "Gül").encode()).players[1] == "Gül"


@pytest.mark.parametrize("kind", ["long mat", "sgf"])
def test_two_spellings_of_an_accent_are_one_name(kind):
    for count in 1, 2:
        text = TEXTS[kind].replace("north", "Jos\xe9", count).replace("north", "Jose\u0301")
        match = load(text.encode())
        assert (summary(match)[2:], match.notes.tags) == (summary(LONG)[2:], ())


@pytest.mark.parametrize("encoding", [None, "utf-8"])
def test_a_comment_that_is_cut_within_a_character_does_not_garble_the_names(encoding):
    text = sgf.dumps(random_match(0, 1, players=("Şükrü", "Çağrı")))
    content = text.encode().replace(b"PW[", b"GC[It isn\xe2\n]PW[", 1)
    with pytest.warns(UnicodeWarning, match="marked as UTF-8"):
        match = formats.load(io.BytesIO(content), encoding=encoding)
    assert (match.players, match.notes.comment.strip()) == (("Şükrü", "Çağrı"), "It isn\ufffd")
