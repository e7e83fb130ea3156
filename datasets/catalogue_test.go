package datasets

import (
	"archive/zip"
	"bytes"
	"crypto/md5"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/recnb/recnb/internal/testenv"
)

func TestMovieLens(t *testing.T) {
	for _, source := range []Source{MovieLens100K(), MovieLens1M()} {
		l := testenv.Must(source.Load())
		same(t, "histories", spell(l), "1: 1 2; 2: 1")
		same(t, "ratings", l.Rating, []float32{4, 5, 3})
		same(t, "Latin-1 title", l.Title(1), "Café Nowhere (1994)")
		same(t, "genres", l.ItemValues("genre", 1), []string{"Comedy", "Romance"})
		same(t, "year", l.ItemValues("year", 2), []string{"1987"})
		same(t, "padding", l.ItemValues("genre", 0), nil)
		same(t, "unknown field", l.ItemValues("colour", 1), nil)
		for field, want := range map[string]string{"age": "31", "gender": "F", "zip": "01234"} {
			same(t, field, l.UserValues(field, 1), []string{want})
		}
		same(t, "altered files are pointed out", strings.Contains(summary(source)["Files"], "differs from the published file"), true)
	}
}

func TestBeauty(t *testing.T) {
	l := testenv.Must(Beauty().Load())
	same(t, "histories", spell(l), "1: 3 1 2; 2: 2 10 2")
	same(t, "attributes", l.ItemValues("attribute", 1), []string{"4", "7"})
	same(t, "no attributes", l.ItemValues("attribute", 3), nil)
	same(t, "times", l.Time, nil)
}

func TestYoochooseBringsItsSplit(t *testing.T) {
	l := testenv.Must(Yoochoose100K().Load())
	same(t, "sessions", spell(l), "1: 13 11; 3: 11 12; 4: 11 13; 5: 12 13")
	same(t, "fraction of a second", l.Time[0], 1396300000277)
	same(t, "parts", testenv.Must(Yoochoose100K().DefaultSplit().Assign(l)), []Part{Test, Test, Train, Train, Valid, Valid, Valid, Valid})
}

func TestTableInPlaceOfRatings(t *testing.T) {
	t.Setenv("RECNB_DATA", t.TempDir())
	dir := filepath.Join(os.Getenv("RECNB_DATA"), "ml-1m")
	write(t, filepath.Join(dir, "movies.dat"), "7::Seven Bridges (1980)::Drama\n")
	write(t, filepath.Join(dir, "ratings_mine.tsv.gz"), gzipped(t, "user_id\tmovie_id\trating\tposition\n1\t5\t3\t2\n1\t7\t4\t1\n"))
	l := testenv.Must(MovieLens1M().Load())
	same(t, "history", []string{l.Title(l.Item[0]), l.Title(l.Item[1])}, []string{"Seven Bridges (1980)", "5"})
	same(t, "named in the summary", strings.Contains(summary(MovieLens1M())["Files"], "ratings_mine.tsv.gz"), true)

	write(t, filepath.Join(dir, "ratings.csv"), "user,item\n1,2\n")
	_, err := MovieLens1M().Load()
	testenv.WantError(t, err, "ratings.csv, ratings_mine.tsv.gz", "keep one")

	write(t, filepath.Join(dir, "ratings.dat"), "1::7::4::978300760\n1::8::4\n")
	_, err = MovieLens1M().Load()
	testenv.WantError(t, err, "ratings.dat: line 2, column 4")
}

// served is a catalogue entry whose test files come from a loopback server into an empty data folder.
func served(t *testing.T, source Source, send func(w http.ResponseWriter, content []byte)) (s Source, dir string, requests *atomic.Int32) {
	t.Setenv("RECNB_DATA", t.TempDir())
	t.Setenv("RECNB_OFFLINE", "")
	set := source.origin.(published)
	contents := map[string][]byte{}
	var archive bytes.Buffer
	packer := zip.NewWriter(&archive)
	for i, f := range set.files {
		content := testenv.Must(os.ReadFile(filepath.Join("../testdata/data", set.folder, f.name)))
		contents["/"+f.name], set.files[i].sha256 = content, fmt.Sprintf("%x", sha256.Sum256(content))
		testenv.Must(testenv.Must(packer.Create(set.folder + "/" + f.name)).Write(content))
	}
	same(t, "packing", packer.Close(), nil)
	if set.archiveMD5 != "" {
		contents["/"], set.archiveMD5 = archive.Bytes(), fmt.Sprintf("%x", md5.Sum(archive.Bytes()))
	}
	requests = new(atomic.Int32)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		send(w, contents[r.URL.Path])
	}))
	t.Cleanup(server.Close)
	set.url = server.URL + "/"
	return Source{origin: set}, filepath.Join(os.Getenv("RECNB_DATA"), set.folder), requests
}

func sendWhole(w http.ResponseWriter, content []byte) { _, _ = w.Write(content) }

func TestDownloadHappensOnce(t *testing.T) {
	for wantRequests, entry := range map[int32]Source{1: MovieLens100K(), 2: Beauty()} {
		source, _, requests := served(t, entry, sendWhole)
		testenv.Must(source.Parts())
		same(t, "users", testenv.Must(source.Load()).Users.Len(), 2)
		same(t, "requests", requests.Load(), wantRequests)
		same(t, "departures from the published files", summary(source)["Files"], "")
	}
}

func TestDownloadReplacesNoFile(t *testing.T) {
	source, dir, _ := served(t, MovieLens1M(), sendWhole)
	write(t, filepath.Join(dir, "movies.dat"), "1::My Own Title::Drama\n")
	same(t, "title", testenv.Must(source.Load()).Title(1), "My Own Title")
}

func TestFailedDownloadLeavesNothing(t *testing.T) {
	for cause, send := range map[string]func(http.ResponseWriter, []byte){
		"checksum": func(w http.ResponseWriter, content []byte) { sendWhole(w, content[1:]) },
		"404":      func(w http.ResponseWriter, _ []byte) { w.WriteHeader(http.StatusNotFound) },
		"unexpected EOF": func(w http.ResponseWriter, content []byte) {
			w.Header().Set("Content-Length", fmt.Sprint(len(content)))
			sendWhole(w, content[:5])
		},
	} {
		for file, entry := range map[string]Source{"u.data": MovieLens100K(), "Beauty.txt": Beauty()} {
			source, dir, _ := served(t, entry, send)
			_, err := source.Load()
			testenv.WantError(t, err, cause, file, dir)
			same(t, "ErrMissing", errors.Is(err, ErrMissing), true)
			same(t, "files left", testenv.Must(filepath.Glob(filepath.Join(dir, "*"))), nil)
		}
	}
}

func TestOfflineAsksNoServer(t *testing.T) {
	source, dir, requests := served(t, Beauty(), sendWhole)
	t.Setenv("RECNB_OFFLINE", "1")
	_, err := source.Figures()
	testenv.WantError(t, err, "Beauty.txt", dir, "RECNB_OFFLINE")
	same(t, "ErrMissing", errors.Is(err, ErrMissing), true)
	same(t, "requests", requests.Load(), 0)
}
