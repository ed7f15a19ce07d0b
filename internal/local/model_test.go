package local

import (
	"path/filepath"
	"strings"
	"testing"
)

func TestPick(t *testing.T) {
	for _, c := range []struct{ files, quant, want, problem string }{
		{files: "m-Q8_0.gguf m-UD-Q4_K_M.gguf m-Q4_K_M.gguf", want: "m-Q4_K_M.gguf"},
		{files: "m.q4_k_m.GGUF m.q8_0.GGUF", want: "m.q4_k_m.GGUF"},
		{files: "only.gguf mmproj-F16.gguf imatrix.gguf", want: "only.gguf"},
		{files: "m-BF16.gguf m-F16.gguf mmproj-F16.gguf", quant: "f16", want: "m-F16.gguf"},
		{files: "m-Q4_K_M.gguf m-UD-Q4_K_M.gguf", quant: "UD-Q4_K_M", want: "m-UD-Q4_K_M.gguf"},
		{files: "a.gguf b.gguf", quant: "b.gguf", want: "b.gguf"},
		{files: "m-Q4_K_M-00002-of-00002.gguf m-Q4_K_M-00001-of-00002.gguf", want: "m-Q4_K_M-00001-of-00002.gguf m-Q4_K_M-00002-of-00002.gguf"},
		{files: "m-00001-of-00002.gguf m-00002-of-00002.gguf m.gguf", want: "m.gguf"},
		{files: "m-00001-of-00002.gguf", problem: "lacks some parts"},
		{files: "m-Q6_K.gguf m-Q8_0.gguf", problem: "no Q4_K_M file; give --local=maker/Tiny-GGUF:QUANT with one of Q6_K, Q8_0"},
		{files: "m-IQ4_XS.gguf", quant: "Q4_XS", problem: "one of IQ4_XS"},
		{problem: "no GGUF model"},
	} {
		var all []hubFile
		for path := range strings.FieldsSeq(c.files) {
			all = append(all, hubFile{Path: path})
		}
		parts, err := pick(repo, c.quant, all)
		var got []string
		for _, part := range parts {
			got = append(got, part.Path)
		}
		if strings.Join(got, " ") != c.want {
			t.Errorf("%q of %s: got %s (%v), want %s", c.quant, c.files, got, err, c.want)
		}
		if c.problem != "" {
			wantError(t, err, c.problem)
		}
	}
}

func TestModelFiles(t *testing.T) {
	startHub(t, serveWeights)
	home := t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("USERPROFILE", home)
	t.Chdir(home)
	for _, name := range []string{"模型 1.GGUF", "blobs/sha256-1"} {
		write(t, name, weights)
		for _, spec := range []string{name, "~/" + name, filepath.Join(home, name)} {
			wantWeights(t, newHost(t), spec)
		}
	}

	write(t, "page.gguf", []byte("<html>"))
	for spec, problem := range map[string]string{
		"page.gguf":      "not a GGUF file",
		"blobs/one.gguf": "no file blobs/one.gguf",
		"blobs/two.GGUF": "no file blobs/two.GGUF",
		"./blobs":        "no file ./blobs",
		"../up":          "no file ../up",
		"qwen3:4b":       "a Hugging Face name such as",
	} {
		_, err := newHost(t).findModel(t.Context(), spec)
		wantError(t, err, problem)
	}
}
