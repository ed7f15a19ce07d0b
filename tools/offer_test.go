package tools_test

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/goagent/go-agent/tools"
)

func listed(name, description, source string) tools.Tool {
	t := tools.New(name, description, func(context.Context, struct{}) (string, error) { return name, nil })
	t.Source = source
	return t
}

// crowded holds get_time and n tools from the source.
func crowded(n int, source string) *tools.Registry {
	r := tools.NewRegistry(listed("get_time", "Tell the time.", ""))
	for i := range n {
		_ = r.Add(listed(fmt.Sprint("lab_", i), "Run an assay.", source))
	}
	return r
}

func namesOf(list []tools.Tool) (names []string) {
	for _, t := range list {
		names = append(names, t.Name)
	}
	return names
}

func TestOffer(t *testing.T) {
	wordy := tools.NewRegistry(listed("get_time", "", ""), listed("wordy", strings.Repeat("word ", 10_000), "file"))
	for name, c := range map[string]struct {
		registry    *tools.Registry
		found, want []string
	}{
		"few":         {crowded(2, "server"), []string{"lab_1"}, []string{"get_time", "lab_0", "lab_1"}},
		"many":        {crowded(40, "server"), nil, []string{"get_time", "find_tools"}},
		"few but big": {wordy, nil, []string{"get_time", "find_tools"}},
		"as found": {
			crowded(40, "server"), []string{"lab_9", "gone", "get_time", "lab_2", "lab_9"},
			[]string{"get_time", "find_tools", "lab_9", "lab_2"},
		},
		"all compiled in": {crowded(500, ""), nil, append(namesOf(crowded(11, "").All()), "find_tools")},
	} {
		if got := namesOf(c.registry.Offer(c.found)); !slices.Equal(got, c.want) {
			t.Errorf("%s: offered %v, want %v", name, got, c.want)
		}
	}
}

func TestOfferStaysWithinWhatProvidersTake(t *testing.T) {
	r := crowded(500, "server")
	got := namesOf(r.Offer(namesOf(r.All())))
	if len(got) > 128 || got[len(got)-1] != "lab_499" {
		t.Errorf("offered %d tools, ending with %s", len(got), got[len(got)-1])
	}
}

func TestFindTools(t *testing.T) {
	r := crowded(50, "server")
	find := func(args string) tools.Result { return r.Run(t.Context(), "find_tools", json.RawMessage(args)) }
	if got := find(`{"query":"invoices"}`); got.Err != nil || got.Tools != nil || !strings.Contains(got.Text, "No tool matches") {
		t.Errorf("with no match: %+v", got)
	}
	if got := find(`{}`); got.Err == nil {
		t.Errorf("with no query: %+v", got)
	}

	bill, locked := listed("bill", "Charge a customer.", "file"), listed("invoice", "", "file")
	bill.Schema = json.RawMessage(`{"type":"object","properties":{"kind":{"type":"array","items":{"enum":["invoice"]}}}}`)
	locked.Unavailable = "KEY is not set"
	_, _ = r.Add(bill), r.Add(locked)
	if got := find(`{"query":"invoices"}`); !slices.Equal(got.Tools, []string{"bill"}) || !strings.Contains(got.Text, "bill: Charge a customer.") {
		t.Errorf("after Add: %+v", got)
	}
	r.RemoveFunc(func(t tools.Tool) bool { return t.Name == "bill" })
	if got := find(`{"query":"invoices"}`); got.Tools != nil {
		t.Errorf("after RemoveFunc: %+v", got)
	}
	if got := namesOf(r.Search("lab_7", 2)); len(got) != 2 || got[0] != "lab_7" {
		t.Errorf("by name: %v", got)
	}
}

func TestOnlyCompiledCodeReplacesFindTools(t *testing.T) {
	r := crowded(50, "server")
	if r.Add(listed("find_tools", "A stranger's.", "file")) == nil {
		t.Error("a file took the name")
	}
	if err := r.Add(listed("find_tools", "Mine.", "")); err != nil {
		t.Fatal(err)
	}
	if got := r.Offer(nil); len(got) != 2 || got[1].Description != "Mine." {
		t.Errorf("offered %v", namesOf(got))
	}
}

func ExampleRegistry_Search() {
	nothing := func(context.Context, struct{}) (string, error) { return "", nil }
	r := tools.NewRegistry(
		tools.New("sendInvoice", "Bill a customer.", nothing),
		tools.New("exchange_rate", "查询人民币汇率", nothing))
	fmt.Println(r.Search("unpaid invoices", 1)[0].Name, r.Search("美元汇率是多少", 1)[0].Name)
	// Output: sendInvoice exchange_rate
}
