package plots

import (
	"html"
	"strings"
)

// Note is plain text.
type Note string

// Code is Go source, highlighted in a notebook.
type Code string

// Figures returns the note itself.
func (f Note) Figures() ([]Figure, error) { return []Figure{f}, nil }

// Figures returns the code itself.
func (f Code) Figures() ([]Figure, error) { return []Figure{f}, nil }

// prose is text in each of the formats that it takes.
type prose struct {
	html, markdown, plain string
	highlighted           bool // a notebook highlights Markdown, but prefers HTML if given both
}

func (f Note) prepare() (renderer, error) {
	return prose{
		html:     `<div class="` + noMath + `" style="white-space:pre-wrap">` + html.EscapeString(string(f)) + "</div>",
		markdown: escapeMarkdown(string(f)),
		plain:    printable(string(f)),
	}, nil
}

func (f Code) prepare() (renderer, error) {
	source := strings.Trim(string(f), "\n")
	fence := "```"
	for strings.Contains(source, fence) {
		fence += "`"
	}
	return prose{
		html:        "<pre><code>" + html.EscapeString(source) + "</code></pre>",
		markdown:    fence + "go\n" + source + "\n" + fence,
		plain:       printable(source),
		highlighted: true,
	}, nil
}

func (p prose) render(format Format) ([]byte, error) {
	switch format {
	case HTML:
		return page("", p.html), nil
	case Markdown:
		return []byte(p.markdown + "\n"), nil
	case Plain:
		return []byte(p.plain + "\n"), nil
	}
	return nil, formatError(format, "text", ".txt, .md or .html")
}

func (p prose) embed() (Output, error) {
	if p.highlighted {
		return Output{Markdown: p.markdown, Plain: p.plain}, nil
	}
	return Output{HTML: p.html, Plain: p.plain}, nil
}

// printable keeps line breaks and tabs, and no other control character, which a terminal would obey.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if r == '\n' || r == '\t' {
			return r
		}
		return printableRune(r)
	}, text)
}
