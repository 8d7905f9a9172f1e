"""Small French files of each format, for the toy model."""

from support.word import paragraph, run, word_file

XLIFF_1 = """<xliff version="1.2" xmlns="urn:oasis:names:tc:xliff:document:1.2">
<file original="a" source-language="fr" target-language="en" datatype="plaintext"><body>
<trans-unit id="1"><source>Le chat voit la <g id="1">pomme</g> rouge.<x id="2"/></source></trans-unit>
<trans-unit id="2"><source>Un roi aime la crème noire.</source></trans-unit>
</body></file></xliff>
"""
XLIFF_2 = """<xliff version="2.0" xmlns="urn:oasis:names:tc:xliff:document:2.0" srcLang="fr" trgLang="en">
<file id="f"><unit id="1"><segment><source>Le chat voit la <pc id="1">pomme</pc> rouge.</source></segment></unit>
<unit id="2"><segment><source>Un roi aime la crème noire.</source></segment></unit></file></xliff>
"""
CATALOGUE = r"""msgid ""
msgstr "Content-Type: text/plain; charset=UTF-8\nLanguage: en\n"

#, c-format
msgid "Le chat voit %s et %s."
msgstr ""

#, python-format
msgid "Un roi aime %s et %d."
msgstr ""

#, fuzzy
msgctxt "menu"
msgid "La fille aime la soupe verte."
msgstr ""

msgid "chien"
msgstr "dog"
"""
PAGE = (
    '<p>Le chat voit la <a href="/x">pomme <b>rouge</b></a>.</p>\n<p>Un roi aime <code>a &lt; b</code>.</p>\n'
)

FILES = {
    name: content.encode() if isinstance(content, str) else content
    for name, content in {
        "a.txt": "\ufeffLe chat voit la <b>pomme</b> rouge.\r\n\r\nUn roi aime %s.\r\n",
        "a.html": PAGE,
        "a.md": "# Le chat\n\nLe chat voit la [pomme](/x) *rouge* et `make`.\n",
        "a.po": CATALOGUE,
        "a.xlf": XLIFF_1,
        "b.xlf": XLIFF_2,
        "fr.json": '{"a": "Le chat voit {name}.", "b": "{n, plural, one {# chat} other {# pomme rouge}}"}\n',
        "fr.yaml": "a: Le chat voit %{name}.\n",
        "strings.xml": '<resources><string name="a">Le chat voit <b>%1$s</b>.</string></resources>\n',
        "a.csv": 'source,target\n"Le chat voit la pomme, rouge.",\n',
        "a.jsonl": '{"source": "Le chat voit la pomme rouge."}\n',
        "a.srt": "1\n00:00:01,000 --> 00:00:02,000\nLe chat voit <i>la pomme</i> rouge.\n",
        "a.vtt": "WEBVTT\n\n00:01.000 --> 00:02.000\nLe chat voit la pomme rouge.\n",
        "a.docx": word_file(paragraph(run("Le chat voit la "), run("pomme", "<w:b/>"), run(" rouge."))),
    }.items()
}
