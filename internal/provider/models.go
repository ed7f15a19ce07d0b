package provider

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/goagent/go-agent/internal/config"
	"github.com/goagent/go-agent/llm"
)

const listTimeout = 10 * time.Second

// A Listed is one line of a list of models.
type Listed struct {
	ID string
	config.Model
}

// Known returns, by name, the models that p has without asking its server.
func (s *Set) Known(p Provider) []Listed { return s.describe(p, p.Provider) }

// describe lists the models that entry names, with all that p knows of them.
func (s *Set) describe(p Provider, entry config.Provider) []Listed {
	ids := append(slices.Collect(maps.Keys(entry.Models)), entry.DefaultModel, s.chosenAt(p))
	slices.Sort(ids)
	var list []Listed
	for _, id := range slices.Compact(ids) {
		if id != "" {
			list = append(list, Listed{id, p.Models[id]})
		}
	}
	return list
}

// Live asks the server for its models, and keeps their order.
func (c *Connection) Live(ctx context.Context) ([]Listed, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, listTimeout, fmt.Errorf("waited %v", listTimeout))
	defer cancel()
	infos, err := llm.New(c.base).Models(ctx)
	if err != nil {
		return nil, c.explain(err)
	}
	list := make([]Listed, len(infos))
	for i, info := range infos {
		facts := config.Model{Context: info.Context, Features: info.Features}
		if info.Price != nil {
			facts.Price = &config.Price{Input: info.Price.Input, Output: info.Price.Output}
		}
		list[i] = Listed{info.ID, withFacts(c.Models[info.ID], facts)}
	}
	return list, nil
}

// A Listing is one provider's models. If Err is set, they are only the known ones.
type Listing struct {
	Provider Provider
	Models   []Listed
	Err      error
}

// List asks all the providers at once for their models. A preset's models that
// the server no longer has are left out; the user's own never are.
// Without runCommands, a provider whose api_key_command has not yet run is not asked.
func (s *Set) List(ctx context.Context, providers []Provider, runCommands bool) []Listing {
	listings := make([]Listing, len(providers))
	var wg sync.WaitGroup
	for i, p := range providers {
		wg.Go(func() {
			var live []Listed
			var err error
			if !p.SelfServed() && (runCommands || !s.needsCommand(p)) {
				live, err = s.live(ctx, p)
			}
			if len(live) > 0 {
				live = append(live, s.describe(p, s.Config.Providers[p.Name])...)
			} else {
				live = s.Known(p)
			}
			slices.SortStableFunc(live, func(a, b Listed) int { return strings.Compare(a.ID, b.ID) })
			listings[i] = Listing{p, slices.CompactFunc(live, func(a, b Listed) bool { return a.ID == b.ID }), err}
		})
	}
	wg.Wait()
	return listings
}

func (s *Set) live(ctx context.Context, p Provider) ([]Listed, error) {
	c, err := s.Connect(ctx, p)
	if err != nil {
		return nil, err
	}
	return c.Live(ctx)
}

// FirstChatModel returns the first model that is known to call tools, or else
// the first whose name does not mark it as made for something else.
func FirstChatModel(list []Listed) string {
	// Ollama's -cloud models would send a local server's prompts off the machine.
	others := []string{"embed", "rerank", "bge-", "minilm", "whisper", "tts", "dall-e", "moderation", "-cloud", ":cloud"}
	first := ""
	for _, m := range list {
		switch id := strings.ToLower(m.ID); {
		case slices.ContainsFunc(others, func(word string) bool { return strings.Contains(id, word) }):
		case slices.Contains(m.Features, "tools"):
			return m.ID
		case first == "":
			first = m.ID
		}
	}
	return first
}
