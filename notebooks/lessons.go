// Package notebooks carries the lessons in the recnb command, for "recnb init".
package notebooks

import "embed"

// Files holds the lessons and their syllabus.
//
//go:embed README.md [0-9][0-9]-*.ipynb
var Files embed.FS
