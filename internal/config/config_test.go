package config

import "testing"

func TestShownHidesTheHomeFolderAlone(t *testing.T) {
	t.Setenv("HOME", "/home/ada")
	for path, want := range map[string]string{"/home/ada/.recnb/data": "~/.recnb/data", "/home/adam/data": "/home/adam/data"} {
		if got := Shown(path); got != want {
			t.Errorf("%s is shown as %s", path, got)
		}
	}
}
