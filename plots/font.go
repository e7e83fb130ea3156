package plots

import (
	"sort"
	"strings"
	"sync"
	"unicode"

	"codeberg.org/go-fonts/liberation/liberationsansbold"
	"codeberg.org/go-fonts/liberation/liberationsansregular"
	xfont "golang.org/x/image/font"
	"golang.org/x/image/font/sfnt"
	"gonum.org/v1/plot/font"
)

// Liberation Sans has the widths of Arial and Helvetica, so a layout holds in any browser.
var (
	regularFont = sync.OnceValue(func() *sfnt.Font { return parseFont(liberationsansregular.TTF) })
	boldFont    = sync.OnceValue(func() *sfnt.Font { return parseFont(liberationsansbold.TTF) })
)

func parseFont(ttf []byte) *sfnt.Font {
	f, err := sfnt.Parse(ttf)
	if err != nil {
		panic(err) // the font is part of the program
	}
	return f
}

// textStyle is how a piece of text looks. Its size is in pixels.
type textStyle struct {
	size   float64
	colour rgb
	bold   bool
}

var (
	titleStyle = textStyle{size: 15, colour: ink, bold: true}
	bodyStyle  = textStyle{size: 12, colour: ink}
	noteStyle  = textStyle{size: 12, colour: mutedInk}
	smallStyle = textStyle{size: 11, colour: ink}
)

func (t textStyle) face() font.Face {
	if t.bold {
		return font.Face{Font: font.Font{Size: font.Length(t.size), Weight: xfont.WeightBold}, Face: boldFont()}
	}
	return font.Face{Font: font.Font{Size: font.Length(t.size)}, Face: regularFont()}
}

func (t textStyle) lineHeight() float64 { return t.size + 2 }

func (t textStyle) height(lines []string) float64 { return t.lineHeight() * float64(len(lines)) }

func (t textStyle) extent(lines []string) xy { return xy{t.width(lines...), t.height(lines)} }

// width measures the widest line.
func (t textStyle) width(lines ...string) float64 {
	face := t.face()
	var widest float64
	for _, line := range lines {
		width := float64(face.Width(line))
		for _, r := range line {
			if lacksGlyph(r) { // the viewer finds another font; Chinese characters are square
				width += t.size - float64(face.Width(string(r)))
			}
		}
		widest = max(widest, width)
	}
	return widest
}

func lacksGlyph(r rune) bool {
	if r < unicode.MaxASCII {
		return false
	}
	index, err := regularFont().GlyphIndex(nil, r)
	return err != nil || index == 0
}

// oneLine turns line breaks and other control characters, which XML and terminals do not take as text, into spaces.
func oneLine(text string) string { return strings.Map(printableRune, text) }

func printableRune(r rune) rune {
	if unicode.IsControl(r) || r == 0xfffe || r == 0xffff {
		return ' '
	}
	return r
}

// wrap breaks text into at most maxLines lines of that width, ending with an ellipsis if some is left.
func (t textStyle) wrap(text string, width float64, maxLines int) []string {
	var lines []string
	rest := []rune(strings.TrimSpace(oneLine(text)))
	for len(rest) > 0 {
		end := t.fit(rest, width)
		if end < len(rest) {
			if len(lines) == maxLines-1 {
				return append(lines, strings.TrimSpace(string(rest[:t.fit(rest, width-t.width("…"))]))+"…")
			}
			for space := end; space > 0; space-- {
				if rest[space] == ' ' {
					end = space
					break
				}
			}
		}
		lines = append(lines, string(rest[:end]))
		for rest = rest[end:]; len(rest) > 0 && rest[0] == ' '; {
			rest = rest[1:]
		}
	}
	return lines
}

// fit counts the characters that fit in width, at least one.
func (t textStyle) fit(text []rune, width float64) int {
	most := min(len(text), int(width)) // none is narrower than a pixel
	if t.width(string(text[:most])) <= width {
		return max(1, most)
	}
	return max(1, sort.Search(most, func(n int) bool { return t.width(string(text[:n+1])) > width }))
}

// paragraphs wraps text whole, keeping its own line breaks.
func (t textStyle) paragraphs(text string, width float64) []string {
	var lines []string
	for paragraph := range strings.Lines(text) {
		lines = append(lines, t.wrap(paragraph, width, len(paragraph)+1)...)
	}
	return lines
}

// shorten fits text on one line.
func (t textStyle) shorten(text string, width float64) string {
	return strings.Join(t.wrap(text, width, 1), "")
}
