package lab

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
)

// script is a library for web pages, as npm delivers it.
type script struct {
	name, npm, sha256 string
	files             []string // the script, and then what states its licence
}

var (
	echarts = script{"ECharts", "echarts@6.1.0", "b66b25aeb4df84e33199dc21694014d336d222cbd9deb0e5a7c14bd6aa0d0fd0",
		[]string{"dist/echarts.min.js", "LICENSE", "NOTICE"}}
	// This build of MathJax draws SVG and holds its whole font. The usual one loads letters from the web.
	mathJax = script{"MathJax", "@mathjax/mathjax-tex-font@4.1.3", "6033b303d289a24bf4ae681403ed34ac978992e25ca1d4f86690f038e6565475",
		[]string{"tex-mml-svg-mathjax-tex.js", "package.json"}}
)

func (s script) file() string { return filepath.Base(s.files[0]) }

// echartsPart is the script that draws live charts.
func (l *Lab) echartsPart() part {
	return part{
		name: echarts.name, dir: filepath.Join(l.home, "lab", echarts.npm), proof: "recnb/" + echarts.file(), optional: true,
		fill: func(ctx context.Context, dir string) error {
			if err := echarts.download(ctx, dir); err != nil {
				return err
			}
			// The lab serves this folder as static/, and pages ask for static/recnb/.
			return os.Symlink(".", filepath.Join(dir, "recnb"))
		},
	}
}

// mathJaxPart is the script that draws an exported site's formulas.
func (l *Lab) mathJaxPart() part {
	return part{name: mathJax.name, dir: l.folder("mathjax", mathJax.npm), proof: mathJax.file(), fill: mathJax.download}
}

// download puts the script's files side by side in dir, and uses the folder around it for scratch.
func (s script) download(ctx context.Context, dir string) error {
	scratch := filepath.Dir(dir)
	archive, err := output(command(ctx, scratch, nil, "npm", "pack", s.npm,
		"--ignore-scripts", "--no-json", "--no-update-notifier", "--fetch-retries=0", "--loglevel=error"))
	if err != nil {
		return err
	}
	var wanted []string
	for _, file := range s.files {
		wanted = append(wanted, "package/"+file)
	}
	if err := run(command(ctx, scratch, nil, "tar", append([]string{"-xzf", archive}, wanted...)...)); err != nil {
		return err
	}
	for _, file := range wanted {
		if err := os.Rename(filepath.Join(scratch, file), filepath.Join(dir, filepath.Base(file))); err != nil {
			return err
		}
	}
	// In the lab's page a script could run code: accept only the known one.
	content, err := os.ReadFile(filepath.Join(dir, s.file()))
	if sum := fmt.Sprintf("%x", sha256.Sum256(content)); err == nil && sum != s.sha256 {
		return fmt.Errorf("%s has SHA-256 %s, not %s", s.file(), sum, s.sha256)
	}
	return err
}
