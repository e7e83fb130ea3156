package plots

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"html"
	"io"
	"iter"
	"slices"
	"strings"

	"github.com/rivo/uniseg"
)

// escaped returns the header and rows as a reader sees them, each cell passed through escape.
func (g grid) escaped(escape func(string) string) [][]string {
	rows := make([][]string, len(g.rows))
	for i, row := range g.rows {
		for _, cell := range row {
			rows[i] = append(rows[i], escape(cell.String()))
		}
	}
	return rows
}

// alignments gives each column one format's word for its side.
func (g grid) alignments(left, right string) []string {
	words := make([]string, len(g.numeric))
	for i, numeric := range g.numeric {
		if words[i] = left; numeric {
			words[i] = right
		}
	}
	return words
}

// optional writes text into a format, unless it is empty.
func optional(format, text string) string {
	if text == "" {
		return ""
	}
	return fmt.Sprintf(format, text)
}

func (g grid) plain() string {
	rows := g.escaped(oneLine)
	widths := make([]int, len(g.numeric))
	for _, row := range rows {
		for j, text := range row {
			widths[j] = max(widths[j], uniseg.StringWidth(text))
		}
	}
	var b strings.Builder
	b.WriteString(optional("%s\n", printable(g.title)))
	for _, row := range rows {
		for j, text := range row {
			space := strings.Repeat(" ", widths[j]-uniseg.StringWidth(text))
			if row[j] = text + space; g.numeric[j] {
				row[j] = space + text
			}
		}
		b.WriteString(strings.TrimRight(strings.Join(row, "  "), " ") + "\n")
	}
	return b.String() + optional("%s\n", printable(g.note))
}

// html sets no colours, so the table takes those of a light or a dark page.
func (g grid) html() string {
	var b strings.Builder
	b.WriteString(`<div class="` + noMath + `" style="white-space:pre-wrap">`)
	b.WriteString(optional(`<div style="font-weight:bold">%s</div>`, html.EscapeString(g.title)))
	b.WriteString(`<table style="margin:4px 0">`)
	sides := g.alignments("left", "right")
	for i, row := range g.escaped(html.EscapeString) {
		open, tag, end := "<tr>", "td", "</tr>"
		if i == 0 {
			open, tag, end = "<thead><tr>", "th", "</tr></thead><tbody>"
		}
		b.WriteString(open)
		for j, text := range row {
			fmt.Fprintf(&b, `<%s style="text-align:%s">%s</%[1]s>`, tag, sides[j], text)
		}
		b.WriteString(end)
	}
	b.WriteString("</tbody></table>")
	b.WriteString(optional(`<div style="font-size:90%%;opacity:0.75">%s</div>`, html.EscapeString(g.note)))
	return b.String() + "</div>"
}

func escapeMarkdown(text string) string {
	var b strings.Builder
	for _, r := range strings.TrimSpace(oneLine(text)) {
		if strings.ContainsRune("\\`*_[]<>|&~$#", r) {
			b.WriteByte('\\')
		}
		b.WriteRune(r)
	}
	return b.String()
}

func (g grid) markdown() string {
	var b strings.Builder
	b.WriteString(optional("**%s**\n\n", escapeMarkdown(g.title)))
	for i, row := range g.escaped(escapeMarkdown) {
		fmt.Fprintf(&b, "| %s |\n", strings.Join(row, " | "))
		if i == 0 {
			fmt.Fprintf(&b, "| %s |\n", strings.Join(g.alignments(":--", "--:"), " | "))
		}
	}
	return b.String() + optional("\n%s\n", escapeMarkdown(g.note))
}

// csv writes the header and rows only.
func (g grid) csv() ([]byte, error) {
	var b bytes.Buffer
	err := writeCSV(&b, g.rows[0], slices.Values(g.rows[1:]))
	return b.Bytes(), err
}

// WriteCSV writes a table that is too long to hold as cells. An apostrophe keeps a spreadsheet from running text as a formula.
func WriteCSV(w io.Writer, columns []string, rows iter.Seq[[]Cell]) error {
	return writeCSV(w, textCells(columns), rows)
}

func writeCSV(w io.Writer, header []Cell, rows iter.Seq[[]Cell]) error {
	out := csv.NewWriter(w)
	write := func(row []Cell) bool {
		record := make([]string, len(row))
		for i, cell := range row {
			if record[i] = cell.text; !cell.numeric && strings.IndexAny(strings.TrimSpace(cell.text), "=+-@") == 0 {
				record[i] = "'" + cell.text
			}
		}
		return out.Write(record) == nil // Error tells the cause
	}
	if write(header) {
		rows(write)
	}
	out.Flush()
	return out.Error()
}

// tex writes a table that needs no LaTeX package.
func (g grid) tex() string {
	replacer := strings.NewReplacer(
		`\`, `\textbackslash{}`, "~", `\textasciitilde{}`, "^", `\textasciicircum{}`,
		"<", `\textless{}`, ">", `\textgreater{}`, "|", `\textbar{}`,
		"&", `\&`, "%", `\%`, "$", `\$`, "#", `\#`, "_", `\_`, "{", `\{`, "}", `\}`,
		"[", "{[}", "*", "{*}", // at the start of a row these would belong to the \\ before
		"--", "-{}-{}",
	)
	escape := func(text string) string { return replacer.Replace(oneLine(text)) }
	var b strings.Builder
	b.WriteString("\\begin{table}\n\\centering\n" + optional("\\caption{%s}\n", escape(g.title)))
	fmt.Fprintf(&b, "\\begin{tabular}{%s}\n\\hline\n", strings.Join(g.alignments("l", "r"), ""))
	for i, row := range g.escaped(escape) {
		b.WriteString(strings.Join(row, " & ") + " \\\\\n")
		if i == 0 {
			b.WriteString("\\hline\n")
		}
	}
	b.WriteString("\\hline\n\\end{tabular}\n" + optional("\\par\\smallskip{\\footnotesize %s}\n", escape(g.note)))
	return b.String() + "\\end{table}\n"
}
