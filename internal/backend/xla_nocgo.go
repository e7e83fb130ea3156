//go:build !cgo

package backend

import (
	"errors"

	"github.com/gomlx/compute"
)

const hasXLA = false

func startXLA(_, _ string) (compute.Backend, error) { return nil, errors.ErrUnsupported }
