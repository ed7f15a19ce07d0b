package main

import (
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"own-tool": main}) }

func TestOwnTool(t *testing.T) {
	testscript.Run(t, testscript.Params{Files: []string{"usage.txtar"}})
}
