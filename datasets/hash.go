package datasets

import (
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"runtime"

	"golang.org/x/sync/errgroup"
)

// pieceBytes is how much of a file one core hashes at a time.
const pieceBytes = 8 << 20

// hashContent returns a file's SHA-256 if it has one piece, as all pinned files do, and otherwise a hash of its pieces'
// sums. Hashing is most of what it costs to reopen a large log, and pieces let every core help.
func hashContent(path string) (string, error) {
	info, err := os.Stat(path)
	if err != nil {
		return "", err
	}
	// A pipe could be read only once, and opening it may wait forever.
	if !info.Mode().IsRegular() {
		return "", fmt.Errorf("%s is not a plain file; give the file that holds the events", path)
	}
	f, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer func() { _ = f.Close() }()
	pieces := info.Size()/pieceBytes + 1
	sums := make([]byte, pieces*sha256.Size)
	var cores errgroup.Group
	cores.SetLimit(runtime.GOMAXPROCS(0))
	for piece := range pieces {
		cores.Go(func() error {
			sum := sha256.New()
			_, err := io.CopyBuffer(sum, io.NewSectionReader(f, piece*pieceBytes, pieceBytes), make([]byte, 128<<10))
			copy(sums[piece*sha256.Size:], sum.Sum(nil))
			return err
		})
	}
	if err := cores.Wait(); err != nil || pieces == 1 {
		return fmt.Sprintf("%x", sums), err
	}
	return fmt.Sprintf("%x in %d pieces", sha256.Sum256(sums), pieces), nil
}
