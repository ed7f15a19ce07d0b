package cli

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/goagent/go-agent/internal/config"
	"github.com/goagent/go-agent/internal/provider"
	"github.com/goagent/go-agent/internal/text"
)

// A draft is a provider on its way into the config.
type draft struct {
	name, variable, from string
	entry                config.Provider
	makeDefault          bool
	form                 provider.Form
}

func (a *app) providerAddCommand() *cobra.Command {
	var d draft
	cmd := &cobra.Command{
		Use: "add [NAME]", Short: "Add a preset, any compatible server, or a Dify provider", Args: cobra.MaximumNArgs(1),
		Long: "On a terminal, add asks for what is missing and makes a test call.\nOtherwise it sends nothing, and the key is read from a variable that it names.",
		Example: `  agent provider add
  agent provider add my_llm --base-url https://llm.example.com/v1 --model my-model
  agent provider add my_llm --from my_llm.yaml --base-url https://llm.example.com/v1`,
		ValidArgsFunction: a.completeProviders,
		RunE: func(cmd *cobra.Command, args []string) error {
			d.name = strings.Join(args, "")
			done, err := a.addProvider(cmd.Context(), &d)
			if err != nil {
				return err
			}
			return a.print(text.Clean(done))
		},
	}
	set := cmd.Flags()
	set.StringVar(&d.entry.BaseURL, "base-url", "", "the `URL` to which /chat/completions is added")
	set.StringVar(&d.from, "from", "", "read a Dify provider `FILE` and its model files")
	set.StringVar(&d.variable, "api-key-env", "", "read the key from this `VARIABLE`")
	set.StringVarP(&d.entry.DefaultModel, "model", "m", "", "use this `MODEL` when only the provider is named")
	set.BoolVar(&d.makeDefault, "default", false, "make it the default provider")
	set.BoolVarP(&a.flags.noStdin, "no-stdin", "n", false, "ask nothing")
	return cmd
}

// firstRun sets up a provider for a run that has none, and chooses it.
func (a *app) firstRun(ctx context.Context) (provider.Provider, string, error) {
	a.tell("No model is set up yet.")
	done, err := a.addProvider(ctx, &draft{makeDefault: true})
	if err != nil {
		return provider.Provider{}, "", err
	}
	a.tell(done)
	return a.providers().Find(ctx, a.cfg.Model)
}

// addProvider completes a draft, saves it, and returns what to tell the user.
func (a *app) addProvider(ctx context.Context, d *draft) (done string, err error) {
	d.form = provider.Form{URL: provider.Field{Label: "Base URL"}, Key: provider.Field{Label: "API key"}, Model: provider.Field{Label: "Model"}}
	if d.from != "" {
		if d.form, err = provider.ReadDify(d.from, a.locale()); err != nil {
			return "", err
		}
		d.name, d.entry.Models = cmp.Or(d.name, d.form.Name), d.form.Models
		for _, note := range d.form.Notes {
			a.notify("%s", note)
		}
	}
	if d.name == "" && a.canAsk() {
		if d.name, err = a.askProvider(ctx, d); err != nil {
			return "", err
		}
	}
	if d.name == provider.Local && d.entry.BaseURL == "" && d.from == "" {
		return a.saveDefault(localName(cmp.Or(d.entry.DefaultModel, defaultLocal)))
	}
	if err := a.completeDraft(ctx, d); err != nil {
		return "", err
	}
	if a.canAsk() {
		if err := a.walkThrough(ctx, d); err != nil {
			return "", err
		}
	}
	return a.saveDraft(d)
}

// completeDraft settles the name, the base URL and the key's variable.
func (a *app) completeDraft(ctx context.Context, d *draft) (err error) {
	set := a.providers()
	if d.name == "" {
		return usageError("name the provider: a preset from 'agent provider list', or your own with --base-url")
	}
	if d.variable != "" && !regexp.MustCompile(`^[A-Z_][A-Z0-9_]*$`).MatchString(d.variable) {
		return usageError("--api-key-env takes a variable's name in capitals, such as MY_LLM_KEY, and not the key")
	}
	if err := set.CheckName(d.name); err != nil {
		return err
	}
	// A file never chooses the host for a preset's key.
	preset, isPreset := provider.PresetNamed(d.name)
	if d.entry.BaseURL == "" && (!isPreset || preset.OwnHost() && !preset.Local()) {
		if !isPreset {
			d.entry.BaseURL, _ = provider.CleanURL(provider.Literal(d.form.URL.Default))
		}
		if a.canAsk() {
			if d.entry.BaseURL, err = a.askURL(ctx, d); err != nil {
				return err
			}
		}
		if d.entry.BaseURL == "" {
			return usageError("%s needs --base-url, the address of its OpenAI-compatible API; 'agent provider list' shows the presets, which need none", d.name)
		}
	}
	if d.entry.BaseURL != "" {
		if d.entry.BaseURL, err = provider.CleanURL(d.entry.BaseURL); err != nil {
			return err
		}
	}
	required := d.variable != "" || d.form.Key.Required || preset.KeyVariable != "" && d.entry.BaseURL == ""
	if !required && (preset.Local() || d.form.Key.Label == "") {
		return nil
	}
	d.variable = cmp.Or(d.variable, set.VariableFor(d.name, d.entry.BaseURL))
	if d.entry.APIKey = "${" + d.variable + ":-}"; required {
		d.entry.APIKey = "${" + d.variable + "}"
	}
	return nil
}

// saveDraft makes the provider the default one if the user says so, or has no other.
func (a *app) saveDraft(d *draft) (string, error) {
	set := a.providers()
	d.entry.DefaultModel = cmp.Or(d.entry.DefaultModel, d.form.DefaultModel)
	first := a.cfg.Model == "" && !slices.ContainsFunc(set.Configured(), func(p provider.Provider) bool { return p.Name != d.name })
	if err := config.Set(a.paths.Config, []string{"providers", d.name}, d.entry); err != nil {
		return "", err
	}
	if a.cfg.Providers == nil {
		a.cfg.Providers = map[string]config.Provider{}
	}
	a.cfg.Providers[d.name] = d.entry
	p := set.Complete(d.name, d.entry)
	done := fmt.Sprintf("Added %s, at %s, to %s.\n", d.name, set.Address(p), a.paths.Config)
	if n := len(d.form.Models); n > 0 {
		done += fmt.Sprintf("Models read: %d; 'agent models %s' lists them.\n", n, d.name)
	}
	switch {
	case set.KeyUnset(p) && strings.HasSuffix(p.APIKey, ":-}"):
		done += fmt.Sprintf("If it needs a key, set %s.\n", d.variable)
	case set.KeyUnset(p):
		done += fmt.Sprintf("Set %s to its key.\n", d.variable)
	case p.APIKey != "":
		done += fmt.Sprintf("Its key comes from %s.\n", p.KeySource())
	}
	name := d.name + "/" + p.DefaultModel
	if !first && !d.makeDefault {
		return done + fmt.Sprintf("Use it with -m %s\n", name), nil
	}
	chosen, err := a.saveDefault(name)
	return done + chosen, err
}

func (a *app) saveDefault(name string) (string, error) {
	a.cfg.Model = name
	return fmt.Sprintf("The default is now %s.\n", strings.TrimSuffix(name, "/")), config.Set(a.paths.Config, []string{"model"}, name)
}
