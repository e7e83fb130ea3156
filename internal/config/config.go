// Package config reads recnb's environment variables and names its folders.
package config

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// Home is recnb's private folder: RECNB_HOME, or .recnb in the user's home folder.
func Home() (string, error) {
	if dir := os.Getenv("RECNB_HOME"); dir != "" {
		return filepath.Abs(dir)
	}
	user, err := os.UserHomeDir()
	if err != nil {
		return "", fmt.Errorf("no folder for recnb's files (set RECNB_HOME): %w", err)
	}
	return filepath.Join(user, ".recnb"), nil
}

// DataDir is the folder of data sets: RECNB_DATA, or data in Home.
func DataDir() (string, error) { return folder("RECNB_DATA", "data") }

// StoreDir is the folder of results: RECNB_STORE, or store in Home.
func StoreDir() (string, error) { return folder("RECNB_STORE", "store") }

func folder(variable, fallback string) (string, error) {
	if dir := os.Getenv(variable); dir != "" {
		return filepath.Abs(dir)
	}
	home, err := Home()
	return filepath.Join(home, fallback), err
}

// Shown is a path as a message gives it, with ~ for the home folder: a notebook's output is often shared.
func Shown(path string) string {
	home, err := os.UserHomeDir()
	if rest, inside := strings.CutPrefix(path, home+string(filepath.Separator)); inside && err == nil {
		return filepath.Join("~", rest)
	}
	return path
}

// Offline reports whether RECNB_OFFLINE forbids downloading data sets.
func Offline() bool {
	value := strings.ToLower(os.Getenv("RECNB_OFFLINE"))
	return value != "" && value != "0" && value != "false"
}

// Smoke reports whether RECNB_EFFORT asks for a few steps per run.
func Smoke() (bool, error) {
	switch effort := os.Getenv("RECNB_EFFORT"); strings.ToLower(effort) {
	case "", "full":
		return false, nil
	case "smoke":
		return true, nil
	default:
		return false, fmt.Errorf("RECNB_EFFORT is %q; it takes full or smoke", effort)
	}
}
