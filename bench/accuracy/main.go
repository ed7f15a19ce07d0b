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
)

func main() {
	log.SetFlags(0)
	only := flag.String("only", "", `run just "plain" or just "agent"`)
	flag.Parse()
	data, err := os.ReadFile(flag.Arg(0))
	if err != nil {
		log.Fatal(err)
	}
	counts := map[string]int{}
	for _, way := range []struct {
		name string
		ask  func(context.Context, item) (attempt, error)
	}{{"plain", askPlainly}, {"agent", askThroughAgent}} {
		if *only != "" && *only != way.name {
			continue
		}
		for line := range bytes.Lines(data) {
			var it item
			if err := json.Unmarshal(line, &it); err != nil {
				log.Fatal(err)
			}
			got, err := way.ask(context.Background(), it)
			if err != nil {
				got.Unusable, got.Said = got.Unusable+1, err.Error()
			}
			verdict := it.judge(got)
			counts[way.name+" "+it.Category+" "+verdict]++
			counts[way.name+" (all) "+verdict]++
			counts[way.name+" (all) calls that could not run"] += got.Unusable
			detail, _ := json.Marshal(got)
			log.Printf("%s %s: %s %s", way.name, it.ID, verdict, detail)
		}
	}
	for _, key := range slices.Sorted(maps.Keys(counts)) {
		fmt.Printf("%4d %s\n", counts[key], key)
	}
}
