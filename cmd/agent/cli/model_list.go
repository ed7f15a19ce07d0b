package cli

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/goagent/go-agent/internal/config"
	"github.com/goagent/go-agent/internal/provider"
)

type modelJSON struct {
	Name     string        `json:"name"` // what -m takes
	Provider string        `json:"provider"`
	Model    string        `json:"model"`
	Context  int           `json:"context,omitempty"`
	Features []string      `json:"features,omitempty"`
	Price    *config.Price `json:"price,omitempty"`
}

func (a *app) modelsCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "models [PROVIDER]", Short: "List models, with context size, price and features where known", Args: cobra.MaximumNArgs(1),
		ValidArgsFunction: a.completeProviders,
		RunE: func(cmd *cobra.Command, args []string) error {
			ctx, set := cmd.Context(), a.providers()
			var providers []provider.Provider
			if len(args) > 0 {
				p, err := set.Get(args[0])
				if err != nil {
					return err
				}
				providers = append(providers, p)
			} else if providers = set.Reachable(ctx); len(providers) == 0 {
				a.notify("no provider is set up; run 'agent provider add', or name a preset as in 'agent models deepseek'")
			}
			listings := set.List(ctx, providers, true)
			if ctx.Err() != nil {
				return ctx.Err()
			}
			return a.printModels(listings)
		},
	}
	cmd.Flags().BoolVar(&a.flags.json, "json", false, "print a JSON array")
	return cmd
}

// printModels fails only if a provider could not be asked and nothing is known.
func (a *app) printModels(listings []provider.Listing) error {
	var failure error
	objects, rows := []modelJSON{}, [][]string{{"MODEL", "CONTEXT", "IN/OUT PER 1M", "FEATURES"}}
	for _, listing := range listings {
		if listing.Err != nil {
			a.notify("cannot ask %s for its models: %v", listing.Provider.Name, listing.Err)
			failure = errReported
		}
		for _, m := range listing.Models {
			o := modelJSON{a.providers().Qualify(listing.Provider, m.ID), listing.Provider.Name, m.ID, m.Context, m.Features, nil}
			size, price := "", ""
			if m.Context > 0 {
				size = strconv.Itoa(m.Context)
			}
			if m.Price != nil {
				o.Price = &config.Price{Input: m.Price.Input, Output: m.Price.Output, Currency: cmp.Or(m.Price.Currency, "USD")}
				price = fmt.Sprintf("%.6g/%.6g %s", o.Price.Input, o.Price.Output, o.Price.Currency)
			}
			objects, rows = append(objects, o), append(rows, []string{o.Name, size, price, strings.Join(m.Features, ", ")})
		}
	}
	switch {
	case a.flags.json && len(objects) == 0:
		return cmp.Or(a.printJSON(objects), failure)
	case a.flags.json:
		return a.printJSON(objects)
	case len(objects) == 0:
		return failure
	}
	return a.printTable(rows)
}
