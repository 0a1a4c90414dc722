"""Encodings, line ends, and files that hold no text."""

import locale
import os
import threading

import pytest

import svm_desktop as svm
from svm_desktop.contracts.errors import InputError
from svm_desktop.contracts.progress import SILENT
from svm_desktop.data.reading import ReadOptions, TableSource, import_table

# Each system's name for its code page, with a column's name and two classes in its language.
LANGUAGES = {
    "cp936": ("类别", "合格", "不合格"),
    "GBK": ("长度", "镕", "好"),
    "GB18030": ("类别", "合格", "€"),
    "cp950": ("類別", "許功蓋", "一～三"),
    "cp932": ("種類", "表示", "①ｿﾌﾄ"),
    "EUC-JP": ("種類", "良品", "不良"),
    "cp949": ("종류", "합격", "똠방"),
    "EUC-KR": ("종류", "합격", "불합격"),
    "cp874": ("ชนิด", "ดี", "เสีย"),
    "cp1250": ("třída", "żółty", "šedý"),
    "cp1251": ("вид", "ёж", "уж"),
    "KOI8-R": ("вид", "ёж", "уж"),
    "cp1252": ("größe", "Adélie", "€"),
    "cp1253": ("είδος", "καλό", "κακό"),
    "cp1254": ("sınıf", "sağlam", "kötü"),
    "cp1255": ("סוג", "טוב", "רע"),
    "cp1256": ("نوع", "جيد", "سيء"),
    "cp1257": ("rūšis", "geras", "blogą"),
    "cp1258": ("đơn", "tôt", "hư"),
    "ISO-8859-2": ("třída", "żółty", "šedý"),
}


@pytest.fixture
def set_system_encoding(monkeypatch):
    return lambda name: monkeypatch.setattr(locale, "getencoding", lambda: name)


def assert_reads_back(path, words, encoding, rows):
    name, *classes = words
    lines = [f"{row}.5,{classes[row % 2]}\r\n" for row in range(rows)]
    path.write_bytes("".join([f"x,{name}\r\n", *lines]).encode(encoding))
    assert svm.read_table(path).to_dict("list") == {
        "x": [row + 0.5 for row in range(rows)],
        name: classes * (rows // 2),
    }
    head = TableSource(path).head(ReadOptions(), SILENT)
    assert head.lines[1] == f"0.5,{classes[0]}"


@pytest.mark.parametrize("rows", [2, 400])
@pytest.mark.parametrize("system", LANGUAGES)
def test_the_systems_code_page_is_read(tmp_path, set_system_encoding, small_chunks, system, rows):
    set_system_encoding(system)
    assert_reads_back(tmp_path / "a.csv", LANGUAGES[system], system, rows)


@pytest.mark.parametrize("system", LANGUAGES)
def test_unicode_is_read_whatever_the_code_page(tmp_path, set_system_encoding, system):
    set_system_encoding(system)
    for encoding in ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"):
        assert_reads_back(tmp_path / "a.csv", LANGUAGES[system], encoding, 20)


@pytest.mark.parametrize("system", ["UTF-8", "cp65001", "ANSI_X3.4-1968", "ISO-8859-1"])
def test_windows_1252_stands_in_for_a_code_page(tmp_path, set_system_encoding, system):
    set_system_encoding(system)
    assert_reads_back(tmp_path / "a.csv", LANGUAGES["cp1252"], "cp1252", 20)


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_an_accent_far_down_a_file_is_read(tmp_path, encoding):
    text = "length,mass,kind\n" + "1.5,30,a\n2.5,41,b\n" * 60_000 + "5.5,9,Adélie"
    (tmp_path / "a.csv").write_bytes(text.encode(encoding))
    assert svm.read_table(tmp_path / "a.csv")["kind"].iloc[-1] == "Adélie"


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_a_line_end_counts_once_wherever_the_file_is_cut(tmp_path, small_chunks, end):
    (tmp_path / "a.csv").write_bytes(end.join(["x,kind", *["1.5,a"] * 9000, "2.5"]).encode())
    with pytest.raises(InputError, match="Line 9002 has 1 cell"):
        import_table(tmp_path / "a.csv")


@pytest.mark.parametrize("tail", ["2,b\r\n", "2,b\r", "2,b", "\ufeff2,b\n", "2,b\n\0\0"])
def test_a_file_that_is_clean_but_for_its_end_is_read(tmp_path, small_chunks, tail):
    (tmp_path / "a.csv").write_bytes(("x,kind\n" + "1,é\n" * 2000 + tail).encode())
    assert svm.read_table(tmp_path / "a.csv").iloc[-2:].to_numpy().tolist() == [[1, "é"], [2, "b"]]


def test_joined_files_lose_every_byte_order_mark(tmp_path):
    (tmp_path / "a.csv").write_bytes("x,kind\n1,a\n2,b\n".encode("utf-8-sig") * 2)
    assert svm.read_table(tmp_path / "a.csv")["x"].tolist() == [1, 2, 1, 2]


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="this system has no named pipes")
def test_a_pipe_is_read(tmp_path):
    pipe = tmp_path / "pipe"
    os.mkfifo(pipe)
    content = "x,kind\n1,é\n".encode()
    threading.Thread(target=pipe.write_bytes, args=[content], daemon=True).start()
    assert svm.read_table(pipe).to_dict("list") == {"x": [1], "kind": ["é"]}


@pytest.mark.parametrize(
    ("content", "message"),
    [(b"\x89PNG\r\n\x1a\n" + bytes(range(256)), "binary file"), (b"", "is empty")],
)
def test_a_file_that_is_no_text_is_refused(tmp_path, content, message):
    (tmp_path / "a.csv").write_bytes(content)
    with pytest.raises(InputError, match=message):
        import_table(tmp_path / "a.csv")


def test_a_missing_file_and_an_empty_folder_are_refused(tmp_path):
    with pytest.raises(InputError, match="could not be opened"):
        import_table(tmp_path / "absent.csv")
    with pytest.raises(InputError, match="There is no file in"):
        import_table(tmp_path)


def test_an_encoding_can_be_given_and_a_wrong_one_is_named(tmp_path):
    path = tmp_path / "a.csv"
    path.write_bytes("вид,n\nёж,1\n".encode("cp1251"))
    assert svm.read_table(path, encoding="cp1251").to_dict("list") == {"вид": ["ёж"], "n": [1]}
    with pytest.raises(InputError, match="not utf-8 text"):
        svm.read_table(path, encoding="utf-8")
