// Accuracy counts a model's right tool calls, through a plain go-openai loop and
// through this library. Its input is JSON Lines in BFCL's shape, with each item's
// ground_truth beside its question. An item with no functions is offered the
// built-in tools. No tool is really run.
//
//	OPENAI_BASE_URL=http://127.0.0.1:8080/v1 go run ./bench/accuracy bench/accuracy/requests.jsonl
package main

import (
	"bytes"
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"log"
	"maps"
	"os"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"
)

func main() {
	log.SetFlags(0)
	jobs := flag.Int("jobs", 1, "items to ask at once")
	plain := flag.Bool("plain", true, "ask through the plain loop too")
	flag.Parse()
	data, err := os.ReadFile(flag.Arg(0))
	if err != nil {
		log.Fatal(err)
	}
	var mu sync.Mutex
	counts := map[string]int{}
	score := func(way string, it item, ask func(context.Context, item) (attempt, error)) {
		got, err := ask(context.Background(), it)
		if err != nil {
			got.Unusable, got.Said = got.Unusable+1, err.Error()
		}
		verdict := it.judge(got)
		detail, _ := json.Marshal(got)
		log.Printf("%s %s: %s %s", way, it.ID, verdict, detail)
		mu.Lock()
		defer mu.Unlock()
		counts[way+" "+it.Category+" "+verdict]++
		counts[way+" (all) "+verdict]++
		counts[way+" (all) calls that could not run"] += got.Unusable
	}
	var items errgroup.Group
	items.SetLimit(*jobs)
	for line := range bytes.Lines(data) {
		var it item
		if err := json.Unmarshal(line, &it); err != nil {
			log.Fatal(err)
		}
		items.Go(func() error { // back to back, so that the second finds the prompt cached
			if *plain {
				score("plain", it, askPlainly)
			}
			score("agent", it, askThroughAgent)
			return nil
		})
	}
	_ = items.Wait()
	for _, key := range slices.Sorted(maps.Keys(counts)) {
		fmt.Printf("%4d %s\n", counts[key], key)
	}
}
