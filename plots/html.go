package plots

import (
	"cmp"
	_ "embed"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"html"
	"strings"
)

//go:embed live.js
var liveScript string

// noMath is the classes that stop MathJax from reading text between dollar signs as a formula.
const noMath = "tex2jax_ignore mathjax_ignore"

// embed puts the still picture in an img element, the one form that a sanitised notebook keeps,
// and next to it a hidden place for the live chart.
func (s *scene) embed() (Output, error) {
	l := s.layOut()
	picture, err := l.svg()
	if err != nil {
		return Output{}, err
	}
	out := Output{Plain: cmp.Or(oneLine(s.title), "Chart"), SVG: string(picture)}
	data, err := json.Marshal(l.live()) // writes < as \u003c, so no label can end the script
	if err != nil {
		return Output{}, fmt.Errorf("chart %q: %w", s.title, err)
	}
	var b strings.Builder
	fmt.Fprintf(&b, `<div class="recnb-chart %s" style="overflow-x:auto">`, noMath)
	fmt.Fprintf(&b, `<img alt="%s" width="%d" style="max-width:100%%;height:auto" src="data:image/svg+xml;base64,%s">`,
		html.EscapeString(out.Plain), chartWidth, base64.StdEncoding.EncodeToString(picture))
	fmt.Fprintf(&b, `<div style="display:none;width:%dpx;background:%s;font-family:%s">`, chartWidth, paper, fontStack)
	b.WriteString(caption(titleStyle, l.titleLines, padding, 4) + `<div class="recnb-plot"></div>` + caption(noteStyle, l.noteLines, 0, gap))
	fmt.Fprintf(&b, `</div><script type="application/json">%s</script><script>%s</script></div>`, data, compact(liveScript))
	out.HTML = b.String()
	return out, nil
}

// caption writes a live chart's title or note as the still picture does.
func caption(style textStyle, lines []string, above, below int) string {
	weight := "normal"
	if style.bold {
		weight = "bold"
	}
	return fmt.Sprintf(`<div style="padding:%dpx %dpx %dpx;color:%s;font-size:%gpx;line-height:%gpx;font-weight:%s;white-space:pre">%s</div>`,
		above, padding, below, style.colour, style.size, style.lineHeight(), weight, html.EscapeString(strings.Join(lines, "\n")))
}

// compact puts a script whose statements all end in semicolons on one line, without whole-line comments.
func compact(script string) string {
	var b strings.Builder
	for line := range strings.Lines(script) {
		if line = strings.TrimSpace(line); !strings.HasPrefix(line, "//") {
			b.WriteString(line)
		}
	}
	return b.String()
}

// page wraps a fragment in a document of its own.
func page(title, fragment string) []byte {
	return fmt.Appendf(nil, `<!DOCTYPE html>
<html>
<head>
<meta charset="utf-8">
<meta name="color-scheme" content="light dark">
<title>%s</title>
<style>body{font-family:%s}table{border-collapse:collapse}th,td{padding:4px 10px}th{border-bottom:1px solid}</style>
</head>
<body>
%s
</body>
</html>
`, html.EscapeString(title), fontStack, fragment)
}
