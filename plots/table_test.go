package plots

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestTableFormats(t *testing.T) {
	table := Table{Title: "50% <b>", Note: "a_b", Columns: []string{"=id", "score"}, Rows: [][]Cell{
		{Text("[a|b] & $1"), Number(-1234.56, 1)},
		{Text(" @x,\n\x1by"), Number(nan, 2)},
		{Text("千尋"), Number(-0.001, 1)},
		{Text("-1"), Count(1000)},
	}}
	for format, want := range map[Format]string{
		CSV: "'=id,score\n[a|b] & $1,-1234.6\n\"' @x,\n\x1by\",\n千尋,0.0\n'-1,1000\n",
		Plain: `50% <b>
=id            score
[a|b] & $1  -1,234.6
 @x,  y          n/a
千尋             0.0
-1             1,000
a_b
`,
		Markdown: `**50% \<b\>**

| =id | score |
| :-- | --: |
| \[a\|b\] \& \$1 | -1,234.6 |
| @x,  y | n/a |
| 千尋 | 0.0 |
| -1 | 1,000 |

a\_b
`,
		TeX: `\begin{table}
\centering
\caption{50\% \textless{}b\textgreater{}}
\begin{tabular}{lr}
\hline
=id & score \\
\hline
{[}a\textbar{}b] \& \$1 & -1,234.6 \\
 @x,  y & n/a \\
千尋 & 0.0 \\
-1 & 1,000 \\
\hline
\end{tabular}
\par\smallskip{\footnotesize a\_b}
\end{table}
`,
	} {
		if got := string(mustRender(t, table, format)); got != want {
			t.Errorf("%s:\n%s\nwant:\n%s", format, got, want)
		}
	}
}

func TestTableKeepsIDsAsTyped(t *testing.T) {
	table := Table{Columns: []string{"id"}, Rows: generate(len(rawIDs), func(i int) []Cell { return []Cell{Text(rawIDs[i])} })}
	for format, around := range map[Format][2]string{
		CSV: {"\n", "\n"}, Plain: {"\n", "\n"}, Markdown: {"| ", " |"}, TeX: {"\n", ` \\`}, HTML: {">", "</td>"},
	} {
		got := string(mustRender(t, table, format))
		for _, id := range rawIDs {
			if !strings.Contains(got, around[0]+id+around[1]) {
				t.Errorf("%s lacks %s:\n%s", format, id, got)
			}
		}
	}
}

func TestTextIsNeverMarkup(t *testing.T) {
	for _, f := range []Figure{Note(markup), Code(markup), Table{markup, markup, []string{markup}, [][]Cell{{Text(markup)}}}} {
		if got := string(mustRender(t, f, HTML)); strings.Contains(got, "<b>") || !strings.Contains(got, "&lt;b&gt;") {
			t.Errorf("%T: %s", f, got)
		}
	}
	if out, _ := Embed(Code("// ```\n")); out.Markdown != "````go\n// ```\n````" || out.HTML != "" {
		t.Errorf("code became %+v", out)
	}
}

func TestFailedSaveKeepsTheOldFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "new", "Result.CSV")
	if err := Save(path, Table{Columns: []string{"kept"}}); err != nil {
		t.Fatal(err)
	}
	if err := Save(path, Lines{}); !errors.Is(err, ErrFormat) || !strings.Contains(err.Error(), ".svg") {
		t.Errorf("got %v, want an error that lists a chart's formats", err)
	}
	if content, _ := os.ReadFile(path); string(content) != "kept\n" {
		t.Errorf("the file holds %q", content)
	}
}
