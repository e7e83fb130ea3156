//go:build browser

package lab

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/go-rod/rod/lib/proto"

	"github.com/recnb/recnb/internal/testenv"
	"github.com/recnb/recnb/internal/testenv/chromium"
)

func TestAnExportedSiteWorksOfflineFromItsFolder(t *testing.T) {
	checkout, site := testenv.Must(Find(io.Discard)), filepath.Join(t.TempDir(), "a site")
	l := testenv.Must(At(t.TempDir(), io.Discard))
	if err := os.Mkdir(l.notebooks(), 0o755); err != nil {
		t.Fatal(err)
	}
	for name, original := range map[string]string{
		"README.md": "README.md", "02-overview.ipynb": "02-overview.ipynb", "07-sasrec.ipynb": "07-sasrec.ipynb", "mine.ipynb": "00-tour.ipynb",
	} {
		if err := os.Symlink(filepath.Join(checkout.notebooks(), original), filepath.Join(l.notebooks(), name)); err != nil {
			t.Fatal(err)
		}
	}
	if err := l.Export(t.Context(), site); err != nil {
		t.Fatal(err)
	}
	testenv.Want(t, len(testenv.Must(filepath.Glob(filepath.Join(site, "*.html")))) == 3, "a notebook that is no lesson stays out")

	page := chromium.Start(t).MustPage().Timeout(2 * time.Minute).WithPanic(func(err any) { t.Fatal(err) })
	outside := make(chan string, 1000)
	go page.EachEvent(func(e *proto.NetworkRequestWillBeSent) {
		if url := e.Request.URL; !strings.HasPrefix(url, "file:") && !strings.HasPrefix(url, "data:") {
			outside <- url
		}
	})()
	follow := func(selector, text string) { // a query of a page that is being left fails
		loaded := page.WaitEvent(&proto.PageLoadEventFired{})
		page.MustElementR(selector, text).MustClick()
		loaded()
	}
	page.MustNavigate("file://" + filepath.Join(site, "index.html")).MustWaitLoad()
	follow("td a", "SASRec")
	page.MustElement("mjx-container svg")
	page.MustWait(`() => {
		const charts = [...document.querySelectorAll(".recnb-chart")];
		return charts.length > 0 && charts.every((chart) => chart.querySelector(".recnb-plot :is(svg, canvas)"));
	}`)
	testenv.Want(t, len(page.MustElements("[data-mjx-error]")) == 0, "every formula is understood")
	follow("p a", "the overview")
	page.MustElementR("h1", "From Markov chains")
	follow("nav a", "Contents")
	page.MustElementR("h2", "Syllabus")
	if len(outside) > 0 {
		t.Errorf("a page asked for %s", <-outside)
	}
}
