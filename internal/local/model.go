package local

import (
	"context"
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/goagent/go-agent/internal/config"
	"github.com/goagent/go-agent/internal/files"
)

// A model is a GGUF file, or the first of a split model's parts.
type model struct {
	path    string
	missing []transfer
}

func (m model) name() string {
	stem, _ := splitPart(filepath.Base(m.path))
	return stem
}

var hubName = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:(?:https://)?(?:huggingface|hf)\.co/)?(\w[\w.-]*/\w[\w.-]*)(?::([\w.-]+))?$`)
})

func (h Host) findModel(ctx context.Context, spec string) (model, error) {
	name := hubName().FindStringSubmatch(spec)
	switch {
	case name != nil && !isFile(spec) && (name[2] != "" || !isGGUF(spec)):
		return h.hubModel(ctx, name[1], name[2])
	case strings.ContainsAny(spec, `/\`) || isGGUF(spec) || isFile(spec):
		return fileModel(spec)
	}
	return model{}, config.Errorf("--local takes a GGUF file or a Hugging Face name such as %s, not %q", DefaultModel, spec)
}

func fileModel(path string) (model, error) {
	path = files.ExpandHome(path) // a shell leaves ~ alone after --local=
	if !isFile(path) {
		return model{}, config.Errorf("there is no file %s; --local takes a GGUF file or OWNER/REPO[:QUANT]", path)
	}
	f, err := os.Open(path)
	if err != nil {
		return model{}, config.Errorf("cannot read the model: %w", err)
	}
	defer f.Close()
	if magic, _ := io.ReadAll(io.LimitReader(f, 4)); string(magic) != "GGUF" {
		return model{}, config.Errorf("%s is not a GGUF file, the only kind that llama.cpp runs; look for a GGUF edition of the model", path)
	}
	return model{path: path}, nil
}

// An index is a repository's list of files, saved so that a model which is on
// disk needs no network.
type index struct {
	Version int       `json:"version"`
	Files   []hubFile `json:"files"`
}

const indexVersion = 1

func (h Host) hubModel(ctx context.Context, repo, quant string) (model, error) {
	if repo == DefaultModel && quant == "" && runtime.GOOS == "linux" && runtime.GOARCH == "amd64" {
		// conda-forge builds llama.cpp for it without AVX, and then 8-bit weights
		// are multiplied almost four times as fast as 4-bit ones.
		quant = "Q8_0"
	}
	dir := filepath.Join(h.Dir, "models", repo)
	indexPath := filepath.Join(dir, "index.json")
	choose := func(all []hubFile) (m model, err error) {
		parts, err := pick(repo, quant, all)
		for _, f := range slices.Backward(parts) {
			if m.path = filepath.Join(dir, f.Path); !isFile(m.path) {
				m.missing = append(m.missing, transfer{repo: repo, file: f, path: m.path})
			}
		}
		return m, err
	}

	var saved index
	if data, err := files.Read(indexPath, maxListing); err == nil && json.Unmarshal(data, &saved) == nil && saved.Version == indexVersion {
		if m, err := choose(saved.Files); err == nil && len(m.missing) == 0 {
			return m, nil
		}
	}
	all, err := listFiles(ctx, repo)
	if err != nil {
		return model{}, hubFailure(repo, err)
	}
	m, err := choose(all)
	if err != nil {
		return model{}, err
	}
	data, _ := json.Marshal(index{indexVersion, all}) // plain fields always encode
	return m, files.Write(indexPath, data)
}
