import pytest

from topicbtg.data.demo.help_pages import pair_pages


def write_page(path, body, footer=""):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f'<html><body><div id="DisplayArea">{body}</div>{footer}</body></html>', "utf-8")


@pytest.fixture
def pairs_of(tmp_path):
    def pair(chinese, english):
        write_page(tmp_path / "zh/page.html", chinese, '<p id="footer">页脚</p>')
        write_page(tmp_path / "en/page.html", english, '<p id="footer">Footer</p>')
        return [pair for page in pair_pages(tmp_path / "zh", tmp_path / "en") for pair in page.pairs]

    return pair


def test_paragraphs_pair_by_id_and_not_by_position(pairs_of):
    chinese = '<h1 id="h">标题</h1><p id="lone">单独</p><p>无名</p><p id="a">一</p><p id="b">二</p>'
    english = '<h1 id="h">Title</h1><p>Nameless</p><p id="b">Two</p><p id="a">One</p>'
    assert pairs_of(chinese, english) == [("标题", "Title"), ("一", "One"), ("二", "Two")]


def test_a_recurring_id_pairs_in_order_and_a_repeated_pair_counts_once(pairs_of):
    chinese = '<p id="a">一</p><p id="a">二</p><p id="b">一</p>'
    english = '<p id="a">One</p><p id="a">Two</p><p id="b">One</p>'
    assert pairs_of(chinese, english) == [("一", "One"), ("二", "Two")]


def test_markup_becomes_one_line_of_text(pairs_of):
    english = '<p id="a">\n Choose\u00a0<b>Save</b><!-- note --> if<br>a &lt; b.\u2028</p>'
    assert pairs_of('<p id="a">选择<b>保存</b>。</p>', english) == [("选择保存。", "Choose Save if a < b.")]


@pytest.mark.parametrize(("second_id", "shown"), [("default1", "Ctrl"), ("UNIX1", "Command")])
def test_a_switch_shows_its_default_wording_or_else_its_first(pairs_of, second_id, shown):
    switch = (
        f'<span class="switchinline"><span id="MAC1">Command</span><span id="{second_id}">Ctrl</span></span>'
    )
    pairs = pairs_of(f'<p id="a">按 {switch}+C</p>', f'<p id="a">Press {switch}+C</p>')
    assert pairs == [(f"按 {shown}+C", f"Press {shown}+C")]


@pytest.mark.parametrize(
    ("source", "target"),
    [
        ("Saves the file.", "Saves the file."),
        ("Saves a file.", "Saves the file."),
        ("汉字", "汉字"),
        ("保存", ""),
        ("", "Save"),
    ],
)
def test_an_untranslated_pair_is_dropped(pairs_of, source, target):
    assert pairs_of(f'<p id="a">{source}</p>', f'<p id="a">{target}</p>') == []


def test_a_page_is_a_document_if_both_languages_have_it(tmp_path):
    for name in ("calc/sum", "lone", "empty"):
        write_page(tmp_path / f"zh/{name}.html", '<p id="a">求和</p>')
    write_page(tmp_path / "en/calc/sum.html", '<p id="a">Sum</p>')
    (tmp_path / "en/empty.html").touch()
    assert pair_pages(tmp_path / "zh", tmp_path / "en") == [("calc/sum", [("求和", "Sum")])]
