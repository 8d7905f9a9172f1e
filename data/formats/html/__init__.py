"""HTML pages, and the HTML and template tags inside Markdown.

templating   hides Liquid, Jinja, shortcodes and PHP from the parser
events       cuts the text into tags and text, each as it is written
tree         learns from the browser's tree where elements end, and what is not to be translated
attributes   rewrites start tags
content      gathers events into sentences
page         puts these together for a file
"""
