package local

import (
	"cmp"
	"maps"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/goagent/go-agent/internal/config"
)

// defaultQuant is the usual balance of size and quality, and nearly every repository has it.
const defaultQuant = "Q4_K_M"

// pick returns the parts, in order, of the model that quant names. That is the
// end of a file's name, such as Q8_0, or the whole of it.
func pick(repo, quant string, all []hubFile) ([]hubFile, error) {
	models := map[string][]hubFile{}
	for _, f := range all {
		// A vision projector or a calibration matrix is a GGUF file too.
		if name := strings.ToLower(path.Base(f.Path)); !strings.Contains(name, "mmproj") && !strings.HasPrefix(name, "imatrix") {
			stem, _ := splitPart(f.Path)
			models[stem] = append(models[stem], f)
		}
	}
	stems := slices.Sorted(maps.Keys(models))
	if len(stems) == 0 {
		return nil, config.Errorf("%s has no GGUF model, the only kind that llama.cpp runs; such repositories usually have a name that ends in -GGUF", repo)
	}

	wanted, _ := splitPart(cmp.Or(quant, defaultQuant))
	ending := regexp.MustCompile(`(?i)(^|[-._/])` + regexp.QuoteMeta(wanted) + `$`)
	matches := slices.DeleteFunc(slices.Clone(stems), func(stem string) bool { return !ending.MatchString(stem) })
	if quant == "" && len(stems) == 1 {
		matches = stems
	}
	if len(matches) == 0 {
		for i, stem := range stems {
			stems[i] = stem[strings.LastIndexAny(stem, "-./")+1:]
		}
		return nil, config.Errorf("%s has no %s file; give --local=%[1]s:QUANT with one of %[3]s", repo, wanted, strings.Join(stems, ", "))
	}

	// The shortest is the plain one: model-Q4_K_M, not model-UD-Q4_K_M.
	stem := slices.MinFunc(matches, func(a, b string) int { return len(a) - len(b) })
	parts := models[stem]
	slices.SortFunc(parts, func(a, b hubFile) int { return strings.Compare(a.Path, b.Path) })
	if _, count := splitPart(parts[0].Path); count == len(parts) {
		return parts, nil
	}
	if whole := parts[len(parts)-1]; len(whole.Path) == len(stem+".gguf") { // published both split and whole
		return []hubFile{whole}, nil
	}
	return nil, config.Errorf("%s lacks some parts of %s; choose another quantisation", repo, stem)
}

var partSuffix = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)(?:-\d{5}-of-(\d{5}))?\.gguf$`) })

// splitPart turns "model-00001-of-00003.gguf" into "model" and 3, and "model.gguf" into "model" and 1.
func splitPart(name string) (stem string, count int) {
	suffix := partSuffix().FindStringSubmatch(name)
	if suffix == nil {
		return name, 1
	}
	count, _ = strconv.Atoi(cmp.Or(suffix[1], "1"))
	return strings.TrimSuffix(name, suffix[0]), count
}

func isGGUF(name string) bool { return partSuffix().MatchString(name) }
