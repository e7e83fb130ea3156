// Package docs carries the manual in the recnb command, for "recnb init".
package docs

import "embed"

// Files holds the pages and their pictures.
//
//go:embed *.md *.svg
var Files embed.FS
