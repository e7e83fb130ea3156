package lab

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
)

const (
	echartsVersion = "5.6.0"
	echartsFile    = "echarts.min.js"
	echartsSHA256  = "bf4a223524e40b77c304bec67e1222cf551f14880cf42c69dc046558e11c07b1"
)

// echartsPart is the script that draws live charts, with its licence.
func (l *Lab) echartsPart() part {
	return part{
		name: "ECharts", dir: filepath.Join(l.home, "assets"), proof: "recnb/" + echartsFile, optional: true,
		fill: func(ctx context.Context, dir string) error {
			download := filepath.Dir(dir)
			archive, err := output(command(ctx, download, nil, "npm", "pack", "echarts@"+echartsVersion,
				"--ignore-scripts", "--no-json", "--no-update-notifier", "--fetch-retries=0", "--loglevel=error"))
			if err != nil {
				return err
			}
			wanted := []string{"package/dist/" + echartsFile, "package/LICENSE", "package/NOTICE"}
			if err := run(command(ctx, download, nil, "tar", append([]string{"-xzf", archive}, wanted...)...)); err != nil {
				return err
			}
			for _, file := range wanted {
				if err := os.Rename(filepath.Join(download, file), filepath.Join(dir, filepath.Base(file))); err != nil {
					return err
				}
			}
			// The lab serves this folder as static/, and pages ask for static/recnb/.
			if err := os.Symlink(".", filepath.Join(dir, "recnb")); err != nil {
				return err
			}
			// The script runs in the lab's page, where it could run code: accept only the known one.
			script, err := os.ReadFile(filepath.Join(dir, echartsFile))
			if sum := fmt.Sprintf("%x", sha256.Sum256(script)); err == nil && sum != echartsSHA256 {
				return fmt.Errorf("%s has SHA-256 %s, not %s", echartsFile, sum, echartsSHA256)
			}
			return err
		},
	}
}
