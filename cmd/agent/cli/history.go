package cli

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/goagent/go-agent/internal/history"
	"github.com/goagent/go-agent/llm"
)

const listedTime = "2006-01-02 15:04"

func (a *app) historyCommand() *cobra.Command {
	var limit int
	var all bool
	list := &cobra.Command{
		Use: "list", Short: "List conversations, newest first", Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error { return a.listHistory(limit) },
	}
	show := &cobra.Command{
		Use: "show [ID]", Short: "Print a conversation as Markdown; without an id, the latest", Args: cobra.MaximumNArgs(1),
		ValidArgsFunction: a.completeConversations,
		RunE:              func(_ *cobra.Command, args []string) error { return a.showHistory(args) },
	}
	search := &cobra.Command{
		Use: "search WORD...", Short: "Find the conversations that hold every word", Args: cobra.MinimumNArgs(1),
		RunE: func(_ *cobra.Command, args []string) error { return a.searchHistory(strings.Join(args, " ")) },
	}
	remove := &cobra.Command{
		Use: "remove {ID... | --all}", Short: "Delete conversations",
		ValidArgsFunction: a.completeConversations,
		Args: func(_ *cobra.Command, ids []string) error {
			if all == (len(ids) > 0) {
				return errors.New("give the ids to remove, or --all")
			}
			return nil
		},
		RunE: func(_ *cobra.Command, ids []string) error { return a.removeHistory(ids) },
	}
	list.Flags().IntVar(&limit, "limit", 0, "list only the newest `N`")
	remove.Flags().BoolVar(&all, "all", false, "delete every conversation")
	for _, cmd := range []*cobra.Command{list, show, search} {
		cmd.Flags().BoolVar(&a.flags.json, "json", false, "print JSON")
	}
	return group("history", "List, read, search and remove conversations", list, show, search, remove)
}

func (a *app) listHistory(limit int) error {
	all, err := a.store().List(limit)
	switch {
	case err != nil:
		return err
	case a.flags.json:
		return a.printJSON(all)
	case len(all) == 0:
		a.notify("no conversation is stored yet")
	}
	rows := make([][]string, len(all))
	for i, c := range all {
		rows[i] = []string{c.ID, c.Updated.Format(listedTime), c.Title}
	}
	return a.printTable(rows)
}

func (a *app) showHistory(ids []string) error {
	if len(ids) == 0 {
		latest, err := a.store().Latest()
		if err != nil {
			return err
		}
		ids = append(ids, latest)
	}
	c, err := a.store().Load(ids[0])
	if err != nil {
		return err
	}
	if c.Damaged > 0 {
		a.notify("passed over %d damaged lines of %s", c.Damaged, c.ID)
	}
	if !a.flags.json {
		return a.print(history.Markdown(c.Messages()))
	}
	return a.printJSON(struct {
		history.Summary
		history.Settings
		Usage    llm.Usage     `json:"usage"`
		Messages []llm.Message `json:"messages"`
	}{c.Summary, c.Settings, c.Usage, c.Messages()})
}

func (a *app) searchHistory(query string) error {
	hits, err := a.store().Search(query)
	switch {
	case err != nil:
		return err
	case a.flags.json:
		return a.printJSON(hits)
	case len(hits) == 0:
		a.notify("no conversation holds %q", query)
	}
	rows := make([][]string, len(hits))
	for i, hit := range hits {
		rows[i] = []string{hit.ID, hit.Updated.Format(listedTime), hit.Excerpt}
	}
	return a.printTable(rows)
}

// removeHistory deletes all for no ids, and nothing if any id is wrong.
func (a *app) removeHistory(ids []string) (err error) {
	store := a.store()
	if len(ids) == 0 {
		all, err := store.List(0)
		if err != nil {
			return err
		}
		for _, c := range all {
			ids = append(ids, c.ID)
		}
	}
	for i := range ids {
		if ids[i], err = store.Find(ids[i]); err != nil {
			return err
		}
	}
	slices.Sort(ids)
	for _, id := range slices.Compact(ids) {
		err = cmp.Or(err, store.Remove(id))
	}
	return err
}

func (a *app) completeConversations(*cobra.Command, []string, string) ([]cobra.Completion, cobra.ShellCompDirective) {
	var ids []cobra.Completion
	if a.load(false) == nil {
		recent, _ := a.store().List(50)
		for _, c := range recent {
			ids = append(ids, cobra.CompletionWithDesc(c.ID, c.Title))
		}
	}
	return ids, cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveKeepOrder
}
