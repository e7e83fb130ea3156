package lab

import (
	"context"
	"errors"
	"os/exec"

	"github.com/recnb/recnb/internal/backend"
	"github.com/recnb/recnb/internal/config"
)

// Finding is the state of one thing that the lab needs.
type Finding struct {
	Subject string
	Detail  string
	Problem error // nil when all is well
}

// Examine checks the prerequisites, the installed parts and the back end. It installs no part.
func (l *Lab) Examine(ctx context.Context) []Finding {
	s, err := l.plan(ctx)
	findings := []Finding{
		{"checkout", l.Root, nil},
		{"Go and C compilers", s.goRoot, err},
		{"Python", pythonVersion + " or later, with venv", checkPython(ctx)},
	}
	if err == nil {
		for _, p := range s.parts() {
			finding := Finding{p.name, p.dir, nil}
			switch {
			case p.installed():
			case p.optional:
				finding.Detail = "not installed, and optional: the next set-up tries again"
			default:
				finding.Problem = errors.New("not installed: run `make setup` or `recnb setup`")
			}
			findings = append(findings, finding)
		}
	}
	if _, err := exec.LookPath("npm"); err != nil && !l.echartsPart().installed() {
		findings = append(findings, Finding{"ECharts", "no npm, so live charts load it from the web", nil})
	}
	engine, engineErr := backend.Check()
	data, dataErr := config.DataDir()
	store, storeErr := config.StoreDir()
	return append(findings, Finding{"back end", engine, engineErr}, Finding{"data", data, dataErr}, Finding{"store", store, storeErr})
}
