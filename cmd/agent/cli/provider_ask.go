package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/goagent/go-agent/internal/config"
	"github.com/goagent/go-agent/internal/provider"
	"github.com/goagent/go-agent/internal/text"
	"github.com/goagent/go-agent/llm"
)

// tell writes a line of a walk-through, beside its questions.
func (a *app) tell(line string) { fmt.Fprintln(a.stderr, a.safe(line)) }

// askUntil asks until check accepts the answer. An empty answer stands for fallback.
func (a *app) askUntil(ctx context.Context, label, fallback string, check func(string) (string, error)) (string, error) {
	if fallback != "" {
		label += " [" + fallback + "]"
	}
	for {
		answer, err := a.ask(ctx, text.Line(label, 300)+": ")
		if err != nil {
			return "", err
		}
		if answer, err = check(cmp.Or(answer, fallback)); err == nil {
			return answer, nil
		}
		a.tell(err.Error())
	}
}

// numbered returns the choice that a number stands for, and any other answer as it is.
func numbered(answer string, choices []string) string {
	if n, err := strconv.Atoi(answer); err == nil && n >= 1 && n <= len(choices) {
		return choices[n-1]
	}
	return answer
}

// askProvider returns a preset's name, the local model's, or a new one.
func (a *app) askProvider(ctx context.Context, d *draft) (string, error) {
	const custom, columns = "custom", 4
	free := func(name string) (string, error) { return name, a.providers().CheckName(name) }
	if d.entry.BaseURL == "" {
		choices := []string{provider.Local, custom}
		a.tell(" 1 local    a small model on this machine, with no key\n 2 custom   any OpenAI-compatible URL")
		for presets := range slices.Chunk(provider.Presets(), columns) {
			var row strings.Builder
			for _, preset := range presets {
				choices = append(choices, preset.Name)
				fmt.Fprintf(&row, "%2d %-17s", len(choices), preset.Name)
			}
			a.tell(strings.TrimRight(row.String(), " "))
		}
		choice, err := a.askUntil(ctx, "Provider", provider.Local, func(answer string) (string, error) {
			switch answer = numbered(strings.ToLower(answer), choices); {
			case answer == custom:
				return answer, nil
			case slices.Contains(choices, answer):
				return free(answer)
			}
			return "", errors.New("type a number or a name from the list")
		})
		if err != nil || choice != custom {
			return choice, err
		}
		if d.entry.BaseURL, err = a.askURL(ctx, d); err != nil {
			return "", err
		}
	}
	return a.askUntil(ctx, "A name for it", custom, free)
}

func (a *app) askURL(ctx context.Context, d *draft) (string, error) {
	if preset, ok := provider.PresetNamed(d.name); ok {
		a.tell("The form is " + preset.BaseURL)
	}
	return a.askUntil(ctx, d.form.URL.Label, d.entry.BaseURL, provider.CleanURL)
}

// walkThrough asks for the key and the model, and makes a test call. A refused
// key may be tried on the preset's twin, or typed again.
func (a *app) walkThrough(ctx context.Context, d *draft) error {
	set, reference := a.providers(), d.entry.APIKey
	askKey := set.KeyUnset(set.Complete(d.name, d.entry))
	for {
		if askKey {
			if err := a.askKey(ctx, d, reference); err != nil {
				return err
			}
		}
		err := a.tryDraft(ctx, d)
		if errors.Is(err, context.Canceled) || ctx.Err() != nil {
			return context.Canceled
		} else if err == nil {
			break
		}
		if refusal, ok := errors.AsType[*llm.Error](err); ok && errors.Is(err, llm.ErrAuth) && d.entry.APIKey != reference {
			err = refusal // without the advice to look in the config, as the key was typed
		}
		a.tell("The test call failed: " + err.Error())
		preset, _ := provider.PresetNamed(d.name)
		twin, hasTwin := preset.Twin()
		if refused := errors.Is(err, llm.ErrAuth); refused && hasTwin && d.entry.BaseURL == "" && set.CheckName(twin.Name) == nil &&
			a.confirm(ctx, fmt.Sprintf("Try this key with %s, at %s?", twin.Name, twin.BaseURL)) {
			d.name, askKey = twin.Name, false
		} else if askKey = refused && a.confirm(ctx, "Type another key?"); askKey {
			continue
		} else if a.confirm(ctx, "Save it anyway?") {
			break
		} else {
			return errors.New("nothing was saved")
		}
	}
	if a.cfg.Model == "" {
		d.makeDefault = true
	} else if !d.makeDefault {
		d.makeDefault = a.confirm(ctx, fmt.Sprintf("Make it the default, in place of %s?", a.cfg.Model))
	}
	return ctx.Err()
}

func (a *app) askKey(ctx context.Context, d *draft, reference string) error {
	if d.form.Help != "" {
		a.tell(text.Line(d.form.Help, 300))
	}
	otherwise := "none"
	if reference != "" && !strings.HasSuffix(reference, ":-}") {
		otherwise = "$" + d.variable
	}
	key, err := a.askSecret(ctx, fmt.Sprintf("%s (hidden; Enter for %s): ", text.Line(cmp.Or(d.form.Key.Label, "API key"), 100), otherwise))
	a.hide(key)
	d.entry.APIKey = cmp.Or(provider.Literal(key), reference)
	return err
}

// tryDraft has the user choose a model, and sends it one short request.
func (a *app) tryDraft(ctx context.Context, d *draft) error {
	set := a.providers()
	conn, err := set.Connect(ctx, set.Complete(d.name, d.entry))
	if err != nil {
		return err
	}
	if d.entry.DefaultModel == "" {
		models, err := conn.Live(ctx)
		if errors.Is(err, llm.ErrAuth) { // a restricted key may chat, and not list; any model's name will show that
			err = testCall(ctx, conn, cmp.Or(conn.DefaultModel, "unknown"))
		}
		if errors.Is(err, llm.ErrAuth) || ctx.Err() != nil {
			return cmp.Or(ctx.Err(), err)
		}
		if len(models) == 0 {
			a.tell("The server gave no list of models.")
			models = set.Known(conn.Provider)
		}
		if err := a.askModel(ctx, d, models, cmp.Or(d.form.DefaultModel, conn.DefaultModel)); err != nil {
			return err
		}
	}
	a.tell("Testing " + d.name + "/" + d.entry.DefaultModel + " …")
	if err := testCall(ctx, conn, d.entry.DefaultModel); err != nil {
		return err
	}
	a.tell("It answers. 'agent provider test " + d.name + "' tries tool calls too.")
	return nil
}

// testCall makes the first request of a check, and no other.
func testCall(ctx context.Context, conn *provider.Connection, id string) error {
	client, err := conn.Open(ctx, id, config.Model{})
	if err != nil {
		return err
	}
	for f := range client.Check(ctx) {
		return f.Err
	}
	return nil
}

// askModel takes a number, a name, or a part of a name to narrow a long list. It
// keeps what the server says of the model, so that no later run needs to ask.
func (a *app) askModel(ctx context.Context, d *draft, models []provider.Listed, usual string) error {
	const most = 20
	facts := map[string]config.Model{}
	for _, m := range models {
		facts[m.ID] = m.Model
	}
	if _, listed := facts[usual]; !listed {
		usual = provider.FirstChatModel(models)
	}
	var shown []string
	matching := func(part string) string {
		found := slices.DeleteFunc(slices.Sorted(maps.Keys(facts)), func(id string) bool { return !strings.Contains(strings.ToLower(id), strings.ToLower(part)) })
		var lines []string
		if len(found) > 0 {
			shown = found[:min(most, len(found))]
			for i, id := range shown {
				lines = append(lines, fmt.Sprintf("%2d %s", i+1, text.Line(id, 200)))
			}
		}
		if len(found) > most {
			lines = append(lines, fmt.Sprintf("   and %d more; type a part of a name to search", len(found)-most))
		}
		return strings.Join(lines, "\n")
	}
	if len(models) > 0 {
		a.tell(matching(""))
	}
	searched := ""
	id, err := a.askUntil(ctx, d.form.Model.Label, usual, func(answer string) (string, error) {
		answer = numbered(answer, shown)
		if answer == "" {
			return "", errors.New("type the model's name")
		}
		if _, listed := facts[answer]; !listed && answer != searched { // typed twice, a name is meant as it is
			if list := matching(answer); list != "" {
				searched = answer
				return "", errors.New(list)
			}
		}
		return answer, nil
	})
	if err != nil {
		return err
	}
	m := facts[id]
	if m.Context == 0 && d.form.Context.Label != "" {
		if _, err = a.askUntil(ctx, d.form.Context.Label+" (Enter if unknown)", "", func(answer string) (_ string, err error) {
			if m.Context, err = strconv.Atoi(cmp.Or(answer, "0")); err != nil || m.Context < 0 {
				return "", errors.New("type a number of tokens, such as 32768")
			}
			return "", nil
		}); err != nil {
			return err
		}
	}
	if d.entry.DefaultModel = id; m.Context > 0 && a.providers().Complete(d.name, d.entry).Models[id].Context == 0 {
		kept := map[string]config.Model{}
		maps.Copy(kept, d.entry.Models)
		kept[id], d.entry.Models = m, kept
	}
	return nil
}
