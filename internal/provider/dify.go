package provider

import (
	"cmp"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/goagent/go-agent/internal/config"
	"github.com/goagent/go-agent/internal/files"
	"github.com/goagent/go-agent/internal/text"
)

const maxModelFiles = 2000

// A Form is what to ask a person about a new provider, and what is known already.
type Form struct {
	Name, Help   string
	URL, Key     Field
	Model        Field
	Context      Field // has a label only if the provider's models are the user's to describe
	Models       map[string]config.Model
	DefaultModel string
	Notes        []string // what could not be carried over
}

// A Field is one question. One with no label is not asked.
type Field struct {
	Label, Default string
	Required       bool
}

type difyProvider struct {
	Provider   string
	ModelTypes []string `yaml:"supported_model_types"`
	Help       struct{ Title, URL any }
	Models     struct {
		LLM struct{ Predefined []string }
	}
	ProviderForm difyForm `yaml:"provider_credential_schema"`
	ModelForm    difyForm `yaml:"model_credential_schema"`
}

type difyForm struct {
	Model       struct{ Label any }
	Credentials []difyCredential `yaml:"credential_form_schemas"`
}

type difyCredential struct {
	Variable, Type           string
	Label, Default, Required any
	ShowOn                   []struct {
		Variable string
		Value    any
	} `yaml:"show_on"`
}

type difyModel struct {
	Model      string
	Type       string `yaml:"model_type"`
	Deprecated any
	Features   []string
	Properties struct {
		Context any `yaml:"context_size"`
	} `yaml:"model_properties"`
	Pricing struct {
		Input, Output, Unit any
		Currency            string
	}
}

// ReadDify reads a Dify model provider and the model files that go with it. Labels
// are in the language of locale, such as zh_CN.UTF-8, where the file has it.
func ReadDify(file, locale string) (Form, error) {
	var d difyProvider
	if err := readForeign(file, &d); err != nil {
		return Form{}, err
	}
	switch {
	case d.Provider == "":
		return Form{}, config.Errorf("%s has no provider: key, so it is no Dify model provider; a plugin keeps that file in provider/, and tools go to 'agent tool install'", file)
	case len(d.ModelTypes) > 0 && !slices.Contains(d.ModelTypes, "llm"):
		return Form{}, config.Errorf("%s has no chat models: it offers %s", file, strings.Join(d.ModelTypes, ", "))
	}
	form := Form{Name: d.Provider, URL: Field{Label: "Base URL"}, Model: Field{Label: cmp.Or(localised(d.ModelForm.Model.Label, locale), "Model")}}
	if link := localised(d.Help.URL, locale); link != "" {
		form.Help = cmp.Or(localised(d.Help.Title, locale), "Help") + ": " + link
	}
	if len(d.ProviderForm.Credentials) == 0 {
		d.ProviderForm = d.ModelForm
	}
	form.readCredentials(d.ProviderForm.Credentials, locale)
	return form, form.readModels(file, d.Models.LLM.Predefined)
}

func readForeign(file string, v any) error {
	source, err := files.ReadText(file, config.MaxYAML)
	if err != nil {
		return config.Errorf("%w", err)
	}
	return config.DecodeForeign(file, source, v)
}

// readCredentials finds the key and the URL, which providers name as they like.
// Dify's Python code decides where the others go, so they cannot be used.
func (f *Form) readCredentials(all []difyCredential, locale string) {
	defaults := map[string]string{"__model_type": "llm"}
	for _, c := range all {
		defaults[c.Variable] = cmp.Or(defaults[c.Variable], scalar(c.Default))
	}
	all = slices.DeleteFunc(all, func(c difyCredential) bool {
		for _, condition := range c.ShowOn {
			if value := defaults[condition.Variable]; value != "" && value != scalar(condition.Value) {
				return true
			}
		}
		return false
	})
	take := func(to *Field, secret bool, endings ...string) {
		for _, ending := range endings {
			i := slices.IndexFunc(all, func(c difyCredential) bool {
				return strings.HasSuffix(strings.ToLower(c.Variable), ending) && (c.Type == "secret-input" || !secret)
			})
			if i >= 0 {
				c := all[i]
				*to = Field{cmp.Or(localised(c.Label, locale), c.Variable), scalar(c.Default), scalar(c.Required) != "false"}
				all = slices.DeleteFunc(all, func(other difyCredential) bool { return other.Variable == c.Variable })
				return
			}
		}
	}
	take(&f.URL, false, "endpoint_url", "base_url", "server_url", "api_base", "endpoint", "api_url", "host")
	if take(&f.Key, false, "api_key"); f.Key.Label == "" {
		take(&f.Key, true, "key", "token", "")
	}
	take(&f.Context, false, "context_size")
	for _, c := range all {
		if scalar(c.Required) != "false" && (c.Type == "secret-input" || scalar(c.Default) == "") {
			f.Notes = append(f.Notes, fmt.Sprintf("the credential %s is not used; if the server needs it, add it under headers", c.Variable))
		}
	}
}

// readModels takes the globs from the plugin's root, or from the file's own folder
// if it was copied out. The tutorial's shape has no globs, and keeps models beside it.
func (f *Form) readModels(file string, globs []string) error {
	dir, err := filepath.Abs(filepath.Dir(file))
	if err != nil {
		return err
	}
	roots := []string{dir}
	if filepath.Base(dir) == "provider" {
		roots = []string{filepath.Dir(dir), dir}
	}
	f.Models = map[string]config.Model{}
	for _, globs := range [][]string{globs, {"models/llm/*.y*ml", "llm/*.y*ml", "models/*.y*ml"}, {"*.y*ml"}} {
		for _, root := range roots {
			var names []string
			for _, glob := range globs {
				matched, _ := fs.Glob(os.DirFS(root), path.Clean(glob)) // nothing outside root matches
				names = append(names, matched...)
			}
			if len(names) > maxModelFiles {
				return config.Errorf("%s has more than the limit of %d model files", root, maxModelFiles)
			}
			if f.readModelFiles(root, names); len(f.Models) > 0 {
				return nil
			}
		}
	}
	if len(globs) > 0 {
		f.Notes = append(f.Notes, "no model files were found at "+strings.Join(globs, ", "))
	}
	return nil
}

// readModelFiles leaves out parameter_rules: Dify's defaults, such as 64 tokens
// for a reply, are not the provider's.
func (f *Form) readModelFiles(root string, names []string) {
	var order []string
	for _, name := range names {
		file := filepath.Join(root, filepath.FromSlash(name))
		var m difyModel
		var into any = &m
		if strings.HasPrefix(path.Base(name), "_position.") {
			into = &order
		}
		if err := readForeign(file, into); err != nil {
			if note := "left out " + err.Error(); !slices.Contains(f.Notes, note) {
				f.Notes = append(f.Notes, note)
			}
		} else if m.Model != "" && m.Type == "llm" && scalar(m.Deprecated) != "true" {
			f.Models[m.Model] = config.Model{Context: int(min(number(m.Properties.Context), math.MaxInt32)), Features: m.features(), Price: m.price()}
		}
	}
	if i := slices.IndexFunc(order, func(id string) bool { _, ok := f.Models[id]; return ok }); i >= 0 {
		f.DefaultModel = order[i]
	}
}

func (m difyModel) features() []string {
	var features []string
	for _, feature := range m.Features {
		if strings.HasSuffix(feature, "tool-call") {
			feature = "tools"
		}
		if !slices.Contains(features, feature) {
			features = append(features, feature)
		}
	}
	return features
}

// price is nil for a unit of zero, which files use when the price is unknown.
func (m difyModel) price() *config.Price {
	p := m.Pricing
	if number(p.Unit) == 0 || p.Input == nil {
		return nil
	}
	perMillion := func(price any) float64 { // rounded, so that 0.05 does not become 0.049999999999999996
		return math.Round(number(price)*number(p.Unit)*1e12) / 1e6
	}
	currency := strings.Replace(strings.ToUpper(p.Currency), "RMB", "CNY", 1)
	return &config.Price{Input: perMillion(p.Input), Output: perMillion(p.Output), Currency: currency}
}

// scalar reads a value that Dify's files write with or without quotes.
func scalar(v any) string {
	if v == nil {
		return ""
	}
	return fmt.Sprint(v)
}

func number(v any) float64 {
	n, err := strconv.ParseFloat(strings.TrimSpace(scalar(v)), 64)
	if err != nil || !(n > 0 && n < 1e12) {
		return 0
	}
	return n
}

// localised reads a label, which is a map by language or plain text.
func localised(v any, locale string) string {
	byLanguage, _ := v.(map[string]any)
	texts := map[string]string{}
	for language, label := range byLanguage {
		texts[language] = scalar(label)
	}
	plain, _ := v.(string)
	return cmp.Or(plain, text.Localised(texts, locale))
}
