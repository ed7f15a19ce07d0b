package local

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"time"

	"github.com/goagent/go-agent/internal/retry"
	"github.com/goagent/go-agent/internal/text"
)

const (
	downloadRetries = 3
	stallTimeout    = time.Minute
)

// A transfer brings one of a repository's files to path.
type transfer struct {
	repo string
	file hubFile
	path string
}

// part is where the bytes gather until they are whole and verified.
func (t transfer) part() string { return t.path + ".part" }

func (t transfer) received() int64 {
	info, err := os.Stat(t.part())
	if err != nil {
		return 0
	}
	return info.Size()
}

func (h Host) download(ctx context.Context, t transfer) error {
	name := filepath.Base(t.path)
	if t.file.LFS.SHA256 == "" {
		return hubFailure(t.repo, fmt.Errorf("it gives no checksum for %s", name))
	}
	lock, err := h.lock(ctx, t.path)
	if err != nil {
		return err
	}
	defer lock.Close()
	if isFile(t.path) { // another run has fetched it
		return nil
	}

	size, earlier := text.Size(t.file.Size), t.received()
	if earlier > 0 {
		h.Notify("resuming the download of %s at %s of %s", name, text.Size(earlier), size)
	} else {
		h.Notify("downloading %s (%s) to %s", name, size, filepath.Dir(t.path))
	}
	err = h.complete(ctx, t)
	if errors.Is(err, errDamaged) && earlier > 0 {
		h.Notify("the earlier part was damaged or out of date; starting again")
		err = h.complete(ctx, t)
	}
	if err != nil {
		return hubFailure(t.repo, err)
	}
	return os.Rename(t.part(), t.path)
}

// complete fetches the rest of the part and verifies it. A poor connection may
// drop any number of times, as long as the download gets further.
func (h Host) complete(ctx context.Context, t transfer) error {
	furthest := t.received()
	announce := func(w retry.Wait) { h.Notify("%v; trying again (%d of %d)", w.Cause, w.Retry, downloadRetries) }
	for furthest < t.file.Size {
		err := retry.Do(ctx, downloadRetries, announce, func() error {
			err := t.fetch(ctx, h.Progress)
			if _, disk := errors.AsType[*fs.PathError](err); disk {
				return retry.Stop(err)
			}
			if now := t.received(); now > furthest {
				furthest = now
				return nil
			}
			return err
		})
		if err != nil {
			return err
		}
	}
	return t.verify()
}

// fetch makes one request for what the part lacks.
func (t transfer) fetch(ctx context.Context, progress func(done, total int64)) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	stall := time.AfterFunc(stallTimeout, func() { cancel(errSilent) })
	defer stall.Stop()

	done, mode := t.received(), os.O_APPEND
	resp, err := askHub(ctx, t.repo+"/resolve/main/"+t.file.Path, "", done)
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	if resp.StatusCode != http.StatusPartialContent { // this hub cannot resume
		done, mode = 0, os.O_TRUNC
	}
	part, err := os.OpenFile(t.part(), os.O_WRONLY|os.O_CREATE|mode, 0o600)
	if err != nil {
		return err
	}
	defer part.Close()
	for done < t.file.Size {
		n, err := io.CopyN(part, resp.Body, min(64<<10, t.file.Size-done))
		if err != nil {
			return fmt.Errorf("the download broke off: %w", err)
		}
		stall.Reset(stallTimeout)
		done += n
		progress(done, t.file.Size)
	}
	return part.Sync()
}

var errDamaged = errors.New("the file does not match its SHA-256 checksum, and was deleted")

func (t transfer) verify() error {
	part, err := os.Open(t.part())
	if err != nil {
		return err
	}
	sum := sha256.New()
	_, err = io.Copy(sum, part)
	part.Close()
	if err == nil && hex.EncodeToString(sum.Sum(nil)) != t.file.LFS.SHA256 {
		return errors.Join(errDamaged, os.Remove(t.part()))
	}
	return err
}
