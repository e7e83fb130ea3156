package plots

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	"io"
	"strings"

	"golang.org/x/image/font/sfnt"
	xfixed "golang.org/x/image/math/fixed"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/vgimg"
	"gonum.org/v1/plot/vg/vgpdf"
	"gonum.org/v1/plot/vg/vgsvg"
)

func encode(picture io.WriterTo) ([]byte, error) {
	var content bytes.Buffer
	_, err := picture.WriteTo(&content)
	return content.Bytes(), err
}

func (l *layout) svg() ([]byte, error) {
	canvas := vgsvg.New(chartWidth, vg.Length(l.height))
	l.draw(canvas)
	content, err := encode(canvas)
	if err != nil {
		return nil, err
	}
	// vgsvg names one font, with no fallback, on each piece of text. This names the stack once, and
	// sizes the picture in pixels. Quotes in labels are escaped, so no pattern can match in one.
	_, body, _ := strings.Cut(string(content), `/xlink">`)
	const perText = "\n\t" + `style="font-family:Liberation Sans;font-variant:none;font-weight:`
	body = strings.NewReplacer(
		perText+"normal;font-style:normal;", ` style="`,
		perText+"bold;font-style:normal;", ` style="font-weight:bold;`,
		`"data:image/jpg;`, `"data:image/png;`,
		`<image `, `<image preserveAspectRatio="none" `,
	).Replace(body)
	return fmt.Appendf(nil, `<svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink" `+
		`width="%d" height="%g" viewBox="0 0 %[1]d %[2]g" font-family="%s" stroke-linejoin="round" stroke-linecap="round">%s`,
		chartWidth, l.height, fontStack, body), nil
}

// png draws at twice the layout's size, for dense screens.
func (l *layout) png() ([]byte, error) {
	canvas := vgimg.NewWith(vgimg.UseWH(chartWidth, vg.Length(l.height)), vgimg.UseDPI(2*72))
	if err := l.drawWithOwnFont(canvas); err != nil {
		return nil, err
	}
	return encode(vgimg.PngCanvas{Canvas: canvas})
}

func (l *layout) pdf() ([]byte, error) {
	canvas := vgpdf.New(chartWidth, vg.Length(l.height))
	if err := l.drawWithOwnFont(pdfCanvas{canvas}); err != nil {
		return nil, err
	}
	return encode(canvas)
}

// drawWithOwnFont draws where no viewer can supply a missing character, and fails rather than show an empty box.
func (l *layout) drawWithOwnFont(canvas vg.Canvas) error {
	checked := &glyphCheck{Canvas: canvas}
	l.draw(checked)
	if checked.undrawable != "" {
		return fmt.Errorf("the font for PNG and PDF lacks characters of %q; .svg and .html can show them", checked.undrawable)
	}
	return nil
}

type glyphCheck struct {
	vg.Canvas
	undrawable string
}

func (c *glyphCheck) FillString(face font.Face, at vg.Point, text string) {
	if strings.ContainsFunc(text, lacksGlyph) {
		c.undrawable = text
		return
	}
	c.Canvas.FillString(face, at, text)
}

// pdfCanvas corrects vgpdf, which garbles text beyond ASCII, darkens translucent colours and flips images.
type pdfCanvas struct{ vg.Canvas }

// straightColour reports its channels without multiplying them by its opacity, as vgpdf reads them.
type straightColour color.NRGBA

func (c straightColour) RGBA() (r, g, b, a uint32) { return color.RGBA(c).RGBA() }

func (c pdfCanvas) SetColor(colour color.Color) {
	c.Canvas.SetColor(straightColour(color.NRGBAModel.Convert(colour).(color.NRGBA)))
}

// DrawImage mirrors the picture, which vgpdf would draw upside down.
func (c pdfCanvas) DrawImage(area vg.Rectangle, picture image.Image) {
	c.Push()
	defer c.Pop()
	c.Translate(vg.Point{Y: area.Min.Y + area.Max.Y})
	c.Scale(1, -1)
	c.Canvas.DrawImage(area, picture)
}

// FillString draws the letters' outlines. glyphCheck has seen that the font has them all.
func (c pdfCanvas) FillString(face font.Face, at vg.Point, text string) {
	units := xfixed.Int26_6(face.Face.UnitsPerEm())
	var path vg.Path
	for i, r := range text {
		end := i + len(string(r))
		origin := at.Add(vg.Point{X: face.Width(text[:end]) - face.Width(text[i:end])})
		place := func(p xfixed.Point26_6) vg.Point {
			return origin.Add(vg.Point{X: vg.Length(p.X), Y: -vg.Length(p.Y)}.Scale(face.Font.Size / vg.Length(units)))
		}
		glyph, _ := face.Face.GlyphIndex(nil, r)
		outline, _ := face.Face.LoadGlyph(nil, glyph, units, nil)
		for _, segment := range outline {
			switch to := place(segment.Args[0]); segment.Op {
			case sfnt.SegmentOpMoveTo:
				path.Move(to)
			case sfnt.SegmentOpLineTo:
				path.Line(to)
			default: // TrueType curves are quadratic, and PDF's cubic
				from, control, end := path[len(path)-1].Pos, to.Scale(2), place(segment.Args[1])
				path.CubeTo(from.Add(control).Scale(1.0/3), end.Add(control).Scale(1.0/3), end)
			}
		}
	}
	if len(path) > 0 {
		c.Fill(path)
	}
}
