// This program embeds package wasm, and records each run of its init and main.
package main

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/goagent/go-agent/tools/wasm"
)

func mark(what string) {
	f, err := os.OpenFile(os.Getenv("TMPDIR")+"/marks", os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
	if err != nil {
		log.Fatal(err)
	}
	defer f.Close()
	fmt.Fprintln(f, what)
}

func init() { mark("init") }

func main() {
	mark("main")
	store := &wasm.Store{Dir: os.Getenv("TMPDIR")}
	candidate, err := store.Inspect(context.Background(), wasm.Source{File: os.Args[1]})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(candidate.Description)
}
