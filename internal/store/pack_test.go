package store

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func saved(t *testing.T, content []byte) string {
	path := filepath.Join(t.TempDir(), "class.zip")
	check(os.WriteFile(path, content, 0o600))
	return path
}

// classPack comes from a store that also holds a log, a volatile run, and a run that the class does not use.
func classPack(t *testing.T) []byte {
	s, _ := open(t)
	must(s.Get(Step{Kind: "run", Name: "private"}, result("secret")))
	must(s.Get(run, result("whole")))
	used := must(s.Used(func() error {
		must(s.Get(Step{Kind: "log"}, result("secret")))
		must(s.Get(Step{Kind: "run", Volatile: "a closure"}, result("secret")))
		must(s.Get(Step{Kind: "scores"}, result("ranks")))
		must(s.Get(run, nil))
		return nil
	}))
	var pack bytes.Buffer
	if packed := must(s.Pack(&pack, used)); len(packed) != 2 {
		t.Fatalf("packed %+v", packed)
	}
	return pack.Bytes()
}

func TestAPackCarriesJustTheUsedRunsAndReplacesNothing(t *testing.T) {
	s, _ := open(t)
	must(s.Get(Step{Kind: "scores"}, result("mine")))
	imported := must(s.Import(saved(t, classPack(t))))
	if len(imported) != 2 || imported[0].Cached == imported[1].Cached || len(must(s.List())) != 2 {
		t.Errorf("imported %+v", imported)
	}
	if got := weights(must(s.Get(run, nil))) + " " + weights(must(s.Get(Step{Kind: "scores"}, nil))); got != "whole mine" {
		t.Errorf("the store holds %q", got)
	}
}

func TestADamagedPackIsImportedRightOrNotAtAll(t *testing.T) {
	whole := classPack(t)
	rapid.Check(t, func(r *rapid.T) {
		pack := bytes.Clone(whole)
		if at := rapid.IntRange(0, len(pack)-1).Draw(r, "at"); rapid.Bool().Draw(r, "cut") {
			pack = pack[:at]
		} else {
			pack[at] ^= rapid.ByteMin(1).Draw(r, "bits")
		}
		s, _ := open(t)
		_, err := s.Import(saved(t, pack))
		if stored := len(must(s.List())); err != nil && stored != 0 || err == nil && (stored != 2 || weights(must(s.Get(run, nil))) != "whole") {
			r.Fatalf("%d results after %v", stored, err)
		}
	})
}

func TestAPackThatIsNotRecnbsOwnIsRefused(t *testing.T) {
	other := run
	other.Parts = nil
	for want, change := range map[string]func(*packIndex, *zip.FileHeader){
		"not a plain file name": func(i *packIndex, h *zip.FileHeader) {
			i.Results[0].Files[0], h.Name = "../../../../outside", run.Key()+"/../../../../outside"
		},
		"lacks the file":   func(i *packIndex, _ *zip.FileHeader) { i.Results[0].Step = other },
		"is no stored run": func(i *packIndex, _ *zip.FileHeader) { i.Results[0].Step.Kind = "log" },
		"format 2":         func(i *packIndex, _ *zip.FileHeader) { i.Format = 2 },
		"RECNB_EFFORT":     func(i *packIndex, _ *zip.FileHeader) { i.Smoke = true },
		"more than 16 GiB": func(_ *packIndex, h *zip.FileHeader) { h.UncompressedSize64 = 17 << 30 },
		"unexpected EOF":   func(_ *packIndex, h *zip.FileHeader) { h.UncompressedSize64 = 1 },
	} {
		index := packIndex{Format: Format, Results: []packedResult{{run, []string{"weights"}}}}
		header := zip.FileHeader{Name: run.Key() + "/weights"}
		change(&index, &header)
		var pack bytes.Buffer
		archive := zip.NewWriter(&pack)
		must(archive.CreateRaw(&header))
		check(json.NewEncoder(must(archive.Create(indexFile))).Encode(index))
		check(archive.Close())
		around := t.TempDir()
		s := must(Open(filepath.Join(around, "store")))
		if _, err := s.Import(saved(t, pack.Bytes())); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q, got %v", want, err)
		}
		if wantNothingStored(t, s); len(must(os.ReadDir(around))) != 1 {
			t.Errorf("%s: a file lies beside the store", want)
		}
	}
}
