package lab

import (
	"bufio"
	"errors"
	"io"
	"net"
	"net/http"
	"os"
	"regexp"
	"strings"
	"testing"
	"time"
)

// startServer returns the address and token of a lab that runs until the test ends.
func startServer(t *testing.T, l *Lab) (address, token string) {
	t.Helper()
	free, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	server, err := l.Server(t.Context(), free.Addr().(*net.TCPAddr).Port, false)
	if err := errors.Join(err, free.Close()); err != nil {
		t.Fatal(err)
	}
	log, err := server.StderrPipe()
	if err := errors.Join(err, server.Start()); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = server.Wait() })
	announcement := regexp.MustCompile(`http://(127\.0\.0\.1:\d+)/lab\?token=(\w{32,})`)
	var said []string
	for lines := bufio.NewScanner(log); lines.Scan(); {
		if found := announcement.FindStringSubmatch(lines.Text()); found != nil {
			go func() { _, _ = io.Copy(io.Discard, log) }()
			awaitListener(found[1])
			return "http://" + found[1], found[2]
		}
		said = append(said, lines.Text())
	}
	t.Fatalf("the lab did not start:\n%s", strings.Join(said, "\n"))
	return "", ""
}

// awaitListener covers the moment between Jupyter's announcing its address and opening it.
func awaitListener(address string) {
	for range 600 {
		if connection, err := net.Dial("tcp", address); err == nil {
			_ = connection.Close()
			return
		}
		time.Sleep(100 * time.Millisecond)
	}
}

func TestTheLabNeedsItsTokenAndServesItsKernelAndCharts(t *testing.T) {
	t.Setenv("JUPYTER_TOKEN", "") // on its own, this turns Jupyter's token off
	l, err := Find(io.Discard)
	if err != nil {
		t.Fatal(err)
	}
	address, token := startServer(t, l)
	expect := func(path string, status int, text string) {
		t.Helper()
		response, err := http.Get(address + path)
		if err != nil {
			t.Fatal(err)
		}
		body, err := io.ReadAll(response.Body)
		if err := errors.Join(err, response.Body.Close()); err != nil {
			t.Fatal(err)
		}
		if response.StatusCode != status || !strings.Contains(string(body), text) {
			t.Errorf("%s: status %d, want %d and %.80q in %.400s", path, response.StatusCode, status, text, body)
		}
	}
	expect("/api/contents", http.StatusForbidden, "")
	expect("/api/contents?token="+token, http.StatusOK, `"type": "directory"`)
	expect("/api/kernelspecs?token="+token, http.StatusOK, `"default": "recnb"`)
	expect("/lab/api/news?token="+token, http.StatusOK, `{"news": []}`)
	expect("/lab/api/update?token="+token, http.StatusOK, `{"notification": null}`)
	expect("/lab/api/settings/@jupyterlab/apputils-extension:notification?token="+token, http.StatusOK, `"default": "false"`)
	if script, err := os.ReadFile(l.echartsPart().path()); err == nil {
		expect("/static/recnb/echarts.min.js", http.StatusOK, string(script))
	} else { // without npm; the page then turns to the web
		expect("/static/recnb/echarts.min.js", http.StatusNotFound, "")
	}
}
