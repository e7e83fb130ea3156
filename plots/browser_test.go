//go:build browser

package plots

import (
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/go-rod/rod"
	"github.com/go-rod/rod/lib/proto"

	"github.com/recnb/recnb/internal/config"
	"github.com/recnb/recnb/internal/testenv/chromium"
)

const (
	labConfig  = `<script id="jupyter-config-data" type="application/json">{"baseUrl":"/user/a/"}</script>`
	labLibrary = "/user/a/static/recnb/echarts.min.js"
	// amdLoader takes modules as RequireJS does, so a library that finds it sets no global.
	amdLoader = `<script>window.define = () => { window.captured = true }; define.amd = {}</script>`
)

// site is a tab on a loopback server. Requests for any other host are answered here and go nowhere.
type site struct {
	*rod.Page
	url string

	mu       sync.Mutex
	body     string
	hostUp   bool
	requests []string // for ECharts, or for another host
}

func newSite(t *testing.T, browser *rod.Browser) *site {
	home, err := config.Home()
	if err != nil {
		t.Fatal(err)
	}
	library, err := os.ReadFile(filepath.Join(home, "lab", "echarts@6.1.0", "echarts.min.js"))
	if err != nil {
		t.Fatalf("%v; install npm and run make setup", err)
	}
	tab := browser.MustPage().MustSetViewport(800, 1000, 1, false)
	s := &site{Page: tab.Timeout(2 * time.Minute).WithPanic(func(err any) { t.Fatal(err) })}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		defer s.mu.Unlock()
		switch r.URL.Path {
		case "/":
			_, _ = w.Write(page("", s.body))
		case labLibrary:
			s.requests = append(s.requests, r.URL.Path)
			_, _ = w.Write(library)
		default:
			http.NotFound(w, r)
		}
	}))
	s.url = server.URL
	router := tab.HijackRequests().MustAdd("*", func(h *rod.Hijack) {
		if h.Request.URL().Hostname() == "127.0.0.1" {
			h.ContinueRequest(&proto.FetchContinueRequest{})
			return
		}
		s.mu.Lock()
		defer s.mu.Unlock()
		s.requests = append(s.requests, h.Request.URL().String())
		if s.hostUp {
			h.Response.SetHeader("Access-Control-Allow-Origin", "*").SetBody(library)
		} else {
			h.Response.Fail(proto.NetworkErrorReasonInternetDisconnected)
		}
	})
	go router.Run()
	t.Cleanup(func() {
		router.MustStop()
		tab.MustClose()
		server.Close()
	})
	return s
}

func (s *site) open(body string, hostUp bool) {
	s.mu.Lock()
	s.body, s.hostUp, s.requests = body, hostUp, nil
	s.mu.Unlock()
	s.MustNavigate(s.url).MustWaitLoad()
}

// addOutput inserts HTML as JupyterLab does: it sets it, then makes its scripts anew so that they run.
func (s *site) addOutput(fragment string) {
	s.MustEval(`(html) => {
		const host = document.body.appendChild(document.createElement("div"));
		host.innerHTML = html;
		for (const old of host.querySelectorAll("script")) {
			const script = document.createElement("script");
			script.type = old.type;
			script.textContent = old.textContent;
			old.replaceWith(script);
		}
	}`, fragment)
}

// waitFor waits until exactly that many live charts and still pictures can be seen.
func (s *site) waitFor(live, stills int) {
	s.MustWait(`(live, stills) => {
		const seen = (selector) => [...document.querySelectorAll(selector)].filter((e) => e.checkVisibility() && e.naturalWidth !== 0).length;
		return seen(".recnb-plot svg, .recnb-plot canvas:first-child") == live && seen("img") == stills;
	}`, live, stills)
}

func (s *site) checkRequests(t *testing.T, want ...string) {
	t.Helper()
	s.mu.Lock()
	defer s.mu.Unlock()
	if !slices.Equal(s.requests, want) {
		t.Errorf("the page asked for %q, want %q", s.requests, want)
	}
}

// onScreen finds a point of a chart's data on a page that shows only that chart.
func (s *site) onScreen(l *layout, p xy) (x, y float64) {
	corner, at := s.MustElement(".recnb-plot").MustShape().Box(), l.at(p)
	return corner.X + at.x, corner.Y + at.y - l.keyTop
}

// With go test -artifacts, the screenshots are kept to be looked at.
func TestChartsInABrowser(t *testing.T) {
	browser, charts, folder := chromium.Start(t), gallery(), t.ArtifactDir()
	fragments := map[string]string{}
	for name, f := range charts {
		out, err := Embed(f)
		if err != nil {
			t.Fatal(err)
		}
		fragments[name] = out.HTML
	}
	twice := fragments["lines"] + fragments["lines"]
	hostLibrary := mustScene(t, Lines{}).layOut().live().AssetHost + "echarts.min.js"

	t.Run("every kind, as a lab's outputs", func(t *testing.T) {
		s := newSite(t, browser)
		s.open(labConfig, false)
		for _, name := range slices.Sorted(maps.Keys(charts)) {
			s.MustEval(`() => document.querySelectorAll("body > div").forEach((e) => e.remove())`)
			s.addOutput(fragments[name])
			s.waitFor(1, 0)
			text := s.MustElement("body").MustText()
			if strings.HasSuffix(name, "awkward") && strings.Count(text, markup) < 2 || s.MustHas("b") || strings.Contains(text, "NaN") {
				t.Errorf("%s reads %q", name, text)
			}
			for _, scheme := range []string{"light", "dark"} {
				s.MustEval(`(scheme) => document.documentElement.style.colorScheme = scheme`, scheme)
				s.MustScreenshot(filepath.Join(folder, fmt.Sprintf("%s-%s.png", name, scheme)))
			}
		}
		s.checkRequests(t, labLibrary)
	})

	t.Run("twice, reloaded, with and without a module loader", func(t *testing.T) {
		s := newSite(t, browser)
		for _, loader := range []string{"", amdLoader} {
			s.open(labConfig+loader+twice, false)
			s.waitFor(2, 0)
			s.checkRequests(t, labLibrary)
			s.MustEval(`() => window.stale = true`)
			s.MustReload().MustWait(`() => !window.stale`)
			s.waitFor(2, 0)
			if s.MustEval(`() => !!window.captured`).Bool() {
				t.Error("the module loader took the library")
			}
		}
	})

	t.Run("from the asset host", func(t *testing.T) {
		s := newSite(t, browser)
		for _, head := range []string{amdLoader, strings.Replace(labConfig, "/user/a/", "/stock/", 1)} {
			s.open(head+twice, true)
			s.waitFor(2, 0)
			s.checkRequests(t, hostLibrary)
		}
	})

	t.Run("the still stays", func(t *testing.T) {
		s := newSite(t, browser)
		s.open(twice, false)
		s.MustEval(`() => window.recnbECharts.catch(() => {})`)
		s.waitFor(0, 2)
		all := strings.Join(slices.Sorted(maps.Values(fragments)), "")
		s.open(labConfig+regexp.MustCompile(`<script.*?</script>`).ReplaceAllString(all, ""), true)
		s.waitFor(0, len(charts))
		s.checkRequests(t)
		s.MustScreenshotFullPage(filepath.Join(folder, "stills.png"))
	})

	t.Run("tooltips", func(t *testing.T) {
		s := newSite(t, browser)
		for _, c := range []struct {
			name, want string
			at         xy
		}{
			{"lines-awkward", markup + ": 3", xy{2, 3}},
			{"bars", "SASRec\nHR@10\n0.31 (0.3 to 0.32)", xy{0.1, 0.7}},
			{"forest", "full softmax\nbetter\n0.021", xy{0.021, 2.5}},
			{"heat-awkward", "7\n007\n" + markup + ": -0.5", xy{2.5, 1.5}},
			{"scatter-awkward", markup + "\n__proto__\nlog: 3", xy{3, 0.002}},
			{"network", film(1) + "\nAction", mustScene(t, charts["network"]).dots[1].xy},
			{"histogram-ratings", "4\ncount: 3", xy{4, 1}},
		} {
			s.open(labConfig+fragments[c.name], false)
			s.waitFor(1, 0)
			s.Mouse.MustMoveTo(s.onScreen(mustScene(t, charts[c.name]).layOut(), c.at))
			if got := s.MustElement(".recnb-plot div[style*=pre-wrap]").MustProperty("textContent").Str(); !strings.Contains(got, c.want) {
				t.Errorf("the tooltip of %s is %q, want %q in it", c.name, got, c.want)
			}
		}
	})

	t.Run("dragging zooms", func(t *testing.T) {
		s := newSite(t, browser)
		s.open(labConfig+fragments["lines"], false)
		s.waitFor(1, 0)
		l := mustScene(t, charts["lines"]).layOut()
		s.Mouse.MustMoveTo(s.onScreen(l, xy{10, 0.1})).MustDown("left").MustMoveTo(s.onScreen(l, xy{20, 0.18})).MustUp("left")
		s.MustWait(`() => {
			const ticks = [...document.querySelectorAll(".recnb-plot text")].map((e) => e.textContent);
			return ticks.includes("14") && !ticks.includes("30");
		}`)
	})
}
