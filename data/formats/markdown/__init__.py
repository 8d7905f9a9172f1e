"""Markdown and MDX, with the extensions of GitHub, MkDocs, Docusaurus, Hugo and Jekyll.

hiding     replaces template tags, formulas, attribute lists and JSX by keys, before any parsing
jsx        finds where MDX's expressions, tags and imports end
parser     markdown-it, with rules for directives, admonitions and tabs
blocks     finds each block's text in the file
inline     turns that text into the events that `html.content` gathers into sentences
writing    spells a translation so that it has the markup of its source
"""
