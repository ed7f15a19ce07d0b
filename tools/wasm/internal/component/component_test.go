package component

import (
	"bytes"
	"strings"
	"testing"

	"github.com/goagent/go-agent/internal/wasmtest"
)

func sample() []byte {
	g := wasmtest.New()
	return g.Module(g.Call("wasi_snapshot_preview1", "fd_write [v2]", "iiii>i", wasmtest.Int(1, 0, 0, 0)), wasmtest.Code{0x1a})
}

func TestFindsTheToolAmongGlue(t *testing.T) {
	m, err := Read(wasmtest.Component([]byte(coreHeader), sample(), []byte(coreHeader)))
	if err != nil {
		t.Fatal(err)
	}
	if got := m.Export("schema"); got != "near:agent/tool@0.3.0#schema" {
		t.Errorf("the export is %s", got)
	}
	if !bytes.Contains(m.Binary, []byte("\x08fd_write\x00")) {
		t.Error("the import keeps the encoder's suffix")
	}
	if !bytes.Contains(m.Binary, []byte{tableSection, 5, 1, 0x70, 1, 1, 1}) {
		t.Error("the table has no maximum")
	}
}

func TestEveryCutIsRefusedOrWhole(t *testing.T) {
	whole := wasmtest.Component(sample())
	for n := range len(whole) {
		if _, err := Read(whole[:n]); err == nil {
			t.Fatalf("the first %d of %d bytes passed", n, len(whole))
		}
	}
}

func TestRefusesWhatIsNotAFunctionImport(t *testing.T) {
	module := bytes.Replace(sample(), []byte("[v2]\x00"), []byte("[v2]\x02"), 1)
	if _, err := Read(module); err == nil || !strings.Contains(err.Error(), "not a function") {
		t.Errorf("got %v", err)
	}
}

// What Read accepts, it accepts again and leaves as it is.
func FuzzRead(f *testing.F) {
	f.Add(sample())
	f.Add(wasmtest.Component([]byte(coreHeader), sample()))
	f.Fuzz(func(t *testing.T, file []byte) {
		m, err := Read(file)
		if err != nil {
			return
		}
		if len(m.Binary) > 2*len(file) {
			t.Fatalf("%d bytes became %d", len(file), len(m.Binary))
		}
		again, err := Read(m.Binary)
		if err != nil || again.Version != m.Version || !bytes.Equal(again.Binary, m.Binary) {
			t.Fatalf("a second reading differs: %v", err)
		}
	})
}
