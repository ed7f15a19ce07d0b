package provider

import (
	"context"
	"maps"
	"net"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/goagent/go-agent/internal/config"
	"github.com/goagent/go-agent/llm"
)

const (
	listTimeout  = 10 * time.Second
	probeTimeout = 2 * time.Second
)

// A Listed is one line of a list of models.
type Listed struct {
	ID string
	config.Model
}

// Known returns the models that the config and the presets give p, by name.
func (p Provider) Known() []Listed {
	ids := slices.Collect(maps.Keys(p.Models))
	if p.DefaultModel != "" {
		ids = append(ids, p.DefaultModel)
	}
	slices.Sort(ids)
	var list []Listed
	for _, id := range slices.Compact(ids) {
		list = append(list, Listed{id, p.Models[id]})
	}
	return list
}

// Live asks the server for its models, and keeps their order.
func (c *Connection) Live(ctx context.Context) ([]Listed, error) {
	ctx, cancel := context.WithTimeout(ctx, listTimeout)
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
func (s *Set) List(ctx context.Context, providers []Provider) []Listing {
	listings := make([]Listing, len(providers))
	var wg sync.WaitGroup
	for i, p := range providers {
		wg.Go(func() {
			var live []Listed
			c, err := s.Connect(ctx, p)
			if err == nil {
				live, err = c.Live(ctx)
			}
			own, known := s.Config.Providers[p.Name], p.Known()
			if len(live) > 0 {
				known = Provider{Provider: own}.Known()
			}
			if chosen, model, ok := s.split(s.Config.Model); ok && chosen.Name == p.Name && model != "" {
				known = append(known, Listed{ID: model})
			}
			for _, m := range known {
				live = append(live, Listed{m.ID, p.Models[m.ID]})
			}
			slices.SortStableFunc(live, func(a, b Listed) int { return strings.Compare(a.ID, b.ID) })
			listings[i] = Listing{p, slices.CompactFunc(live, func(a, b Listed) bool { return a.ID == b.ID }), err}
		})
	}
	wg.Wait()
	return listings
}

// Running returns the local presets whose server answers, with the models that it has.
func (s *Set) Running(ctx context.Context) []Provider {
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	local := slices.DeleteFunc(slices.Clone(Presets()), func(p Preset) bool { return !p.Local() })
	found := make([]Provider, len(local))
	var wg sync.WaitGroup
	for i, preset := range local {
		wg.Go(func() { found[i] = s.probe(ctx, preset.Name) })
	}
	wg.Wait()
	return slices.DeleteFunc(found, func(p Provider) bool { return p.Name == "" })
}

// probe counts only a list of models as an answer, since anything may be on port 8080.
func (s *Set) probe(ctx context.Context, name string) Provider {
	p, _ := s.lookup(name)
	c, err := s.Connect(ctx, p)
	if err != nil || !listening(ctx, c.base.BaseURL) {
		return Provider{}
	}
	live, err := c.Live(ctx)
	if err != nil || len(live) == 0 && name != "ollama" {
		return Provider{}
	}
	if p.DefaultModel == "" {
		p.DefaultModel = FirstChatModel(live)
	}
	for _, m := range live {
		p.Models[m.ID] = m.Model
	}
	return p
}

// listening spares a closed port the client's retries.
func listening(ctx context.Context, address string) bool {
	u, err := url.Parse(address)
	if err != nil || u.Port() == "" {
		return err == nil
	}
	conn, err := new(net.Dialer).DialContext(ctx, "tcp", u.Host)
	return err == nil && conn.Close() == nil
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
