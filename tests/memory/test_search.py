import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from rdd.memory.note import Note
from rdd.memory.project import Project
from rdd.memory.store import Memory

FOUND_BY = {
    "数据库迁移必须先备份，然后运行make命令": ["数据库", "迁移", "份", "如何迁移数据库？", "make"],
    "ログイン画面はサーバー側で描画する": ["ログイン", "ｻｰﾊﾞｰ", "描画"],
    "데이터베이스를 먼저 백업하세요": ["데이터베이스", "백업"],
    "ต้องสำรองฐานข้อมูลก่อน": ["ฐานข้อมูล"],
    "डेटाबेस का बैकअप पहले लें": ["बैकअप"],
    "يجب نسخ قاعدة البيانات": ["قاعدة", "بيانات"],
    "Сначала сделайте резервную копию": ["РЕЗЕРВ", "сначала"],
    "Die Größe im Café steht in der Datenbanktabelle": ["grösse", "CAFE", "cafe\u0301", "tabelle"],
    "parseHTTPHeader retries twice in net/user_agent.py": ["http header", "retry", "user_agent", "parsehttp"],
    'Use a->b in C++, NOT "this" 🚀': ["->", "c++", 'NOT "this', "🚀", "a->b AND (", "text:use*"],
}


@pytest.fixture(scope="module")
def memory(tmp_path_factory):
    home = tmp_path_factory.mktemp("home")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_DATA_HOME", str(home))
        opening = Memory.open(Project(None, str(home)), write=True)
        opened = opening.__enter__()
    for text in [*FOUND_BY, "The cache is in redis", "The queue is in redis too", "The cache is warm"]:
        opened.put(Note(text))
    yield opened
    opening.__exit__(None, None, None)


@pytest.mark.parametrize(("text", "query"), [(text, query) for text in FOUND_BY for query in FOUND_BY[text]])
def test_text_in_any_script_is_found(memory, text, query):
    assert memory.search(query, 10)[0].text == text


def test_notes_with_all_the_words_win_over_notes_with_some(memory):
    assert [note.text for note in memory.search("redis cache", 10)] == ["The cache is in redis"]
    assert len(memory.search("redis kafka", 10)) == 2
    assert memory.search("where is the kafka", 10) == []


@given(st.text(st.characters() | st.sampled_from('"*():^-{} '), min_size=1, max_size=30).filter(str.strip))
@example(text="\0")
def test_any_text_finds_the_note_that_holds_it(memory, text):
    note = Note(text.encode(errors="replace").decode())
    memory.put(note)
    found = memory.search(text, 100)
    memory.forget(note)
    assert note in found


def test_an_old_note_with_a_rare_word_beats_thousands_with_a_common_one(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    with Memory.open(Project(None, str(tmp_path)), write=True) as crowded:
        for text in ["The quokka flag is off", *(f"deploy step {number}" for number in range(2500))]:
            crowded.put(Note(text))
        assert crowded.search("deploy quokka", 1)[0].text == "The quokka flag is off"
        assert crowded.search("deploy zzzz", 1)[0].text == "deploy step 2499"
