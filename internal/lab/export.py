"""Writes a web page for the syllabus and for each lesson into the working folder.

Arguments: the addresses of ECharts and MathJax within the site, the syllabus, and the lessons.
"""

import re
import sys
from pathlib import Path

import nbformat
from jinja2 import DictLoader
from nbconvert import HTMLExporter
from nbformat import NotebookNode

# It replaces each script that nbconvert would load from the web. Charts look for their library in recnbECharts.
TEMPLATE = r"""
{% extends "index.html.j2" %}
{% block html_head_js %}
<link rel="icon" href="data:,">
<script src="{{ resources.charts }}"></script>
<script>window.recnbECharts = window.echarts;</script>
{% endblock %}
{% block jupyter_widgets %}{% endblock %}
{% block html_head_js_mermaidjs %}{% endblock %}
{% block html_head_js_mathjax %}
<script>
window.MathJax = { // speech would load more files
  tex: {inlineMath: [["$", "$"], ["\\(", "\\)"]]},
  options: {enableMenu: false, menuOptions: {settings: {enrich: false, speech: false, braille: false}}},
};
</script>
<script defer src="{{ resources.formulas }}"></script>
{% endblock %}
{% block html_head_css %}
<style>
main { max-width: 960px; margin: auto; }
nav { display: flex; gap: 2em; padding: 1em; font: 14px var(--jp-content-font-family); }
nav a { color: var(--jp-content-link-color); }
pre { tab-size: 4; }
.jp-OutputArea-output { padding-top: 6px; }
.jp-OutputArea-output .highlight pre { font: var(--jp-code-font-size) / 1.3 var(--jp-code-font-family); }
.jp-InputArea-editor, mjx-container[display] { overflow: auto hidden; }
.jp-MarkdownCell .jp-RenderedHTMLCommon table { margin-left: 0; }
.jp-MarkdownCell .jp-RenderedHTMLCommon :is(td, th) { text-align: left; }
</style>
{% endblock %}
{% macro links() %}
<nav>{% for text, page in resources.links %}<a href="{{ page | urlencode }}">{{ text }}</a>{% endfor %}</nav>
{% endmacro %}
{% block body_header %}{{ super() }}{{ links() }}{% endblock %}
{% block body_footer %}{{ links() }}{{ super() }}{% endblock %}
"""

LINK_TO_LESSON = re.compile(r"(\]\([\w-]+)\.ipynb")
LINK_OUT_OF_SITE = re.compile(r"\[([^\]]*)\]\(\.\./[^)]*\)")
HEADING = re.compile(r"^# (.+)", re.MULTILINE)


def read(path: Path) -> NotebookNode:
    """Returns a lesson or a Markdown file as a notebook whose links lead to pages."""
    if path.suffix == ".md":
        notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_markdown_cell(path.read_text(encoding="utf-8"))])
    else:
        notebook = nbformat.read(path, as_version=4)
    notebook.metadata.language_info = {"name": "go"}  # GoNB leaves the lexer's name empty, which means Python
    for cell in notebook.cells:
        if cell.cell_type == "markdown":
            cell.source = LINK_OUT_OF_SITE.sub(r"\1", LINK_TO_LESSON.sub(r"\1.html", cell.source))
            if heading := HEADING.search(cell.source):
                notebook.metadata.setdefault("title", heading[1])
    return notebook


def main() -> None:
    """Links each page to the index and to its neighbours."""
    charts, formulas, *sources = sys.argv[1:]
    pages = ["index.html", *(f"{Path(lesson).stem}.html" for lesson in sources[1:])]
    exporter = HTMLExporter(
        extra_loaders=[DictLoader({"site.html.j2": TEMPLATE})],
        template_file="site.html.j2",
        exclude_input_prompt=True,
        exclude_output_prompt=True,
    )
    for i, source in enumerate(sources):
        try:
            notebook = read(Path(source))
        except (OSError, ValueError, AttributeError, nbformat.ValidationError) as error:
            sys.exit(f"cannot read {source}: {error}")
        neighbours = (("Contents", 0), ("← Previous", i - 1), ("Next →", i + 1))
        links = [(text, pages[at]) for text, at in neighbours if i > 0 and at < len(pages)]
        html, _ = exporter.from_notebook_node(notebook, {"charts": charts, "formulas": formulas, "links": links})
        Path(pages[i]).write_text(html, encoding="utf-8")


if __name__ == "__main__":
    main()
