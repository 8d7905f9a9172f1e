import pytest

from topicbtg.data.text.casing import Recaser
from topicbtg.data.text.detokenizer import Detokenizer
from topicbtg.data.text.literals import is_literal
from topicbtg.data.text.tokenizer import Tokenizer

LITERALS = [
    *r"""
    https://Example.org/a_b?x=1&y=%20#Top https://en.wikipedia.org/wiki/Go_(game) www.example.org/A
    http://[::1]:8080/ git+ssh://git@example.org/x.git <https://example.org/> Ann.Lee+mt@example.org
    /etc/fstab /var ~/.config/Itch ../src/main.c ./configure lib/main.dart /var/log/*.log *.txt
    C:\Users\Ann\notes.txt \\server\share $HOME/bin .bashrc .NET README.md #!/bin/sh localhost:8080
    --dry-run --color=AUTO -rf -O2 LANG=en_US.UTF-8 Ctrl+Alt+T @ann \n
    __init__ Py_UNICODE os.path.join main() asyncio.Task len(items) ls(1) sys.argv[1] std::vector **kwargs
    b'abc' `Ls` ``None`` :func:`os.getcwd` :py:class:`~a.B` <br/> </div> &nbsp;
    %s %S %(Name)s %.2f %1$s %1 %Y-%m-%d %PATH% {name} {0} {} {0:.2f} {{Name}} ${HOME} file%d.txt
    """.split(),  # noqa: SIM905
    "`git  commit -m 'A'`",
    ":ref:`the guide <guide>`",
    'print("Hello, World")',
    "os.path.join(a, b)",
    '<a href="x.html">',
    "{{ user.name }}",
    "$(uname -r)",
]
ORDINARY = """
    word and/or tcp/ip input/output/error e.g. i.e. u.s. u.s.-based ph.d. a.m. mr. etc. well-known
    o'brien 's l'
    3 3.14 1,000 -5 +1 .5 10:30 1/2 2020-01-02 1.2.3 3.x v1.2 50% $5 c++ c# at&t file(s) covid-19
    -- ... / % _ ___ | ||| ((( 中文 т.е. 👍🏽
"""


@pytest.mark.parametrize("literal", LITERALS)
@pytest.mark.parametrize(
    ("language", "frame"),
    [
        ("en", "Use @@."),
        ("en", 'See "@@", or (@@) now'),
        ("zh", "使用@@来运行"),
        ("zh", "用 @@，好。"),
        ("fr", "Voir @@ ?"),
    ],
)
def test_a_literal_is_one_token_in_any_context(literal, language, frame):
    tokenizer = Tokenizer(language)
    tokens = tokenizer.tokenize(frame.replace("@@", literal))
    assert tokens.count(literal) == frame.count("@@")
    assert [is_literal(word) for word in tokenizer.fold(tokens)] == [token == literal for token in tokens]


# Against other text, the signs of the last three could be punctuation.
@pytest.mark.parametrize("literal", [*LITERALS, "+x", "SHELL=", "/usr/share/"])
def test_a_literal_reaches_the_translation_exactly(literal):
    chinese = Tokenizer("zh")
    surface = chinese.tokenize(f"{literal} 很好。")
    folded = chinese.fold(surface)
    cased = Recaser("en", {folded[0]: "WRONG"}.get).restore([folded[0], "is", "good", "."], surface, folded)
    assert Detokenizer("en").detokenize(cased) == f"{literal} is good."


@pytest.mark.parametrize("token", ORDINARY.split())
def test_ordinary_text_is_not_literal(token):
    assert not is_literal(token)


@pytest.mark.parametrize(
    "path", ["~/文档", "/home/小明/报告.txt", "https://zh.wikipedia.org/wiki/翻译", "D:\\下载\\a.zip"]
)
def test_a_path_set_off_by_spaces_keeps_its_chinese_names(path):
    assert Tokenizer("zh").tokenize(f"打开 {path} 看看") == ["打开", path, "看看"]
    assert is_literal(path.lower())


def test_chinese_prose_after_a_path_is_not_swallowed():
    tokens = Tokenizer("zh").tokenize("把/etc/目录复制到/tmp中，访问 https://example.org/了解详情。")
    assert [token for token in tokens if is_literal(token)] == ["/etc", "/tmp", "https://example.org/"]
