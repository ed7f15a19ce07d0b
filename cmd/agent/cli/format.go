package cli

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/goagent/go-agent/internal/config"
	"github.com/goagent/go-agent/internal/files"
	"github.com/goagent/go-agent/internal/schema"
	"github.com/goagent/go-agent/internal/text"
	"github.com/goagent/go-agent/llm"
)

// A format is the schema that --schema holds the answer to. It is asked for in
// words and checked here, which works on every provider and beside tools.
type format struct {
	schema  string
	checker *schema.Checker
}

// loadFormat returns nil for an empty path.
func loadFormat(path string) (*format, error) {
	if path == "" {
		return nil, nil
	}
	source, err := files.ReadText(path, config.MaxYAML)
	if err != nil {
		return nil, usageError("--schema: %w", err)
	}
	checker, err := schema.Compile([]byte(source))
	if err == nil {
		err = schema.Lint([]byte(source))
	}
	if err != nil {
		return nil, usageError("--schema %s: %w", path, err)
	}
	var compact bytes.Buffer
	err = json.Compact(&compact, []byte(source))
	return &format{compact.String(), checker}, err
}

// obtain asks until an answer fits, and returns its JSON.
func (f *format) obtain(question llm.Message, ask func(llm.Message) (string, error)) (string, error) {
	const tries = 3
	question.Text += "\n\nAnswer with JSON alone, valid under this JSON Schema:\n" + f.schema
	for try := 1; ; try++ {
		answer, err := ask(question)
		if err != nil {
			return "", err
		}
		value, err := f.extract(answer)
		switch {
		case err == nil:
			return value, nil
		case try == tries:
			return "", fmt.Errorf("after %d tries the answer does not fit the schema: %w; simplify the schema, or use a stronger model", tries, err)
		}
		question = llm.User(fmt.Sprintf("That answer cannot be used: %v. Answer again, with the corrected JSON alone.", err))
		question.Notes.Generated = true
	}
}

// extract finds the JSON in an answer, which models like to fence or introduce.
func (f *format) extract(answer string) (string, error) {
	candidates := []string{answer}
	if _, rest, ok := strings.Cut(answer, "```"); ok {
		_, body, _ := strings.Cut(rest, "\n")
		candidates = append(candidates, body[:max(0, strings.LastIndex(body, "```"))])
	}
	if start, end := strings.IndexAny(answer, "{["), strings.LastIndexAny(answer, "}]"); 0 <= start && start < end {
		candidates = append(candidates, answer[start:end+1])
	}
	for _, candidate := range candidates {
		value, err := text.JSON(json.RawMessage(candidate))
		if err != nil {
			continue
		}
		if f.checker.Valid(value) {
			return string(value), nil
		}
		// Fit's repairs suit a tool's arguments. Here they would change the answer:
		// {"items": [1]} would pass for a list by being put inside one.
		_, err = f.checker.Fit(value)
		return "", cmp.Or(err, errors.New("a value is missing, or is not of the type that the schema gives"))
	}
	return "", errors.New("it is not JSON")
}
