package local

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"os"
	"sync/atomic"
	"time"

	"github.com/goagent/go-agent/internal/config"
	"github.com/goagent/go-agent/internal/httpx"
	"github.com/goagent/go-agent/internal/proc"
)

const (
	slowLoad    = 10 * time.Second // longer than this deserves a word
	loadTimeout = 15 * time.Minute
)

// A Server is a running llama-server that takes only its own random key.
type Server struct {
	Model    string
	Provider config.Provider

	path    string // of the model's file
	process *proc.Process
	stopped atomic.Bool
}

// Stop ends the server and waits for it.
func (s *Server) Stop() {
	s.stopped.Store(true)
	s.process.Stop()
}

// serves reports whether s is still running, with the model in that file.
func (s *Server) serves(path string) bool {
	select {
	case <-s.process.Done():
		return false
	default:
	}
	ours, _ := os.Stat(s.path)
	theirs, _ := os.Stat(path)
	return os.SameFile(ours, theirs)
}

func (h Host) start(ctx context.Context, program string, m model) (*Server, error) {
	port, err := freePort()
	if err != nil {
		return nil, err
	}
	root, key := "http://127.0.0.1:"+port, rand.Text()
	s := &Server{Model: m.name(), path: m.path, Provider: config.Provider{
		BaseURL: root + "/v1", APIKey: key,
		// A slow CPU reads a long prompt for many minutes. A word after each
		// batch keeps that from looking like a stall.
		ExtraBody: map[string]any{"return_progress": true},
	}}
	s.process, err = proc.Start(context.WithoutCancel(ctx), proc.Command{
		Args:    []string{program, "--model", m.path, "--host", "127.0.0.1", "--port", port, "--jinja"},
		Env:     serverVariables(key),
		Secrets: []string{key},
	})
	if err != nil {
		return nil, err
	}
	go func() { _, _ = io.Copy(io.Discard, s.process.Stdout) }() // a full pipe would block it

	slow := time.AfterFunc(slowLoad, func() { h.Notify("loading %s", s.Model) })
	defer slow.Stop()
	if err := s.awaitReady(ctx, root); err != nil {
		s.Stop()
		return nil, fmt.Errorf("%s could not load %s; the file may be damaged, too large for memory or too new for this llama.cpp\n%w", program, m.path, err)
	}
	go func() {
		if err := s.exit(); !s.stopped.Load() {
			h.Notify("%s stopped, perhaps for lack of memory: %v", serverName, err)
		}
	}()
	return s, nil
}

// serverVariables holds our defaults as variables, not flags, so that the user's
// own replace them and an older server ignores those that it does not know.
func serverVariables(key string) map[string]string {
	env := map[string]string{
		"LLAMA_ARG_CTX_SIZE":   "16384", // a model's whole context can take tens of GiB
		"LLAMA_ARG_BATCH":      "512",   // progress is reported, and a cancellation noticed, between batches
		"LLAMA_ARG_N_PARALLEL": "1",
		"LLAMA_ARG_CACHE_RAM":  "0", // up to 8 GiB for other conversations' prompts
	}
	maps.Copy(env, variables("LLAMA_ARG_", "GGML_", "CUDA_", "HIP_", "HSA_", "ROCR_", "VK_", "OMP_", "MKL_"))
	env["LLAMA_API_KEY"] = key // any user can read a command line
	return env
}

func (s *Server) awaitReady(ctx context.Context, root string) error {
	loading, cancel := context.WithTimeout(ctx, loadTimeout)
	defer cancel()
	for !s.readSettings(loading, root) {
		select {
		case <-s.process.Done():
			return s.exit()
		case <-loading.Done():
			return cmp.Or(ctx.Err(), fmt.Errorf("not ready after %v: %s", loadTimeout, s.process.Stderr()))
		case <-time.After(25 * time.Millisecond):
		}
	}
	return nil
}

// readSettings succeeds once the model is loaded.
func (s *Server) readSettings(ctx context.Context, root string) bool {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, root+"/props", nil)
	if err != nil {
		return false
	}
	req.Header.Set("Authorization", "Bearer "+s.Provider.APIKey)
	resp, err := httpx.Client().Do(req)
	if err != nil {
		return false
	}
	defer resp.Body.Close()
	var props struct {
		Settings struct {
			Context int `json:"n_ctx"`
		} `json:"default_generation_settings"`
	}
	if resp.StatusCode != http.StatusOK || json.NewDecoder(resp.Body).Decode(&props) != nil {
		return false
	}
	s.Provider.Models = map[string]config.Model{s.Model: {Context: props.Settings.Context}}
	return true
}

// exit waits for the server to end, and returns how it did with the end of its log.
func (s *Server) exit() error {
	return cmp.Or(s.process.Wait(), errors.New("it exited: "+s.process.Stderr()))
}

func freePort() (string, error) {
	l, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	defer l.Close()
	_, port, err := net.SplitHostPort(l.Addr().String())
	return port, err
}
