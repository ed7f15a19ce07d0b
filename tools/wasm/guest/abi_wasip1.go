package guest

import (
	"context"
	"encoding/json"
	"net/http"
	"structs"
	"unsafe"

	"github.com/goagent/go-agent/tools"
)

// This file is near:agent@0.3.0 in the canonical ABI. An instance serves one call,
// so nothing that the host may point to is ever freed.

var (
	served *tools.Registry // holds one tool
	kept   = map[uint32][]byte{}
)

// Set this early, for the clients in other packages' variables.
func init() { http.DefaultTransport = transport{} }

func export(r *tools.Registry) { served = r }

func tool() tools.Tool {
	if served == nil || len(served.All()) == 0 {
		panic("there is no tool: call guest.Serve from an init function")
	}
	return served.All()[0]
}

// A list is a string or a list<u8>.
type list struct {
	_             structs.HostLayout
	address, size uint32
}

func newList(s string) list {
	address := realloc(0, 0, 1, uint32(len(s)))
	return list{address: address, size: uint32(copy(kept[address], s))}
}

func (l list) String() string { return string(kept[l.address][:l.size]) }

type option struct {
	_     structs.HostLayout
	some  bool
	value list
}

//go:wasmexport cabi_realloc
func realloc(old, oldSize, _, size uint32) uint32 {
	block := make([]byte, max(size, 16)) // smaller ones are not aligned
	copy(block, kept[old][:oldSize])
	address := uint32(uintptr(unsafe.Pointer(&block[0])))
	kept[address] = block
	return address
}

// The results of the exports.
var (
	text     list
	response [2]option // the output and the error
)

//go:wasmexport near:agent/tool@0.3.0#description
func description() *list {
	text = newList(tool().Description)
	return &text
}

//go:wasmexport near:agent/tool@0.3.0#schema
func schema() *list {
	text = newList(string(tool().Schema))
	return &text
}

//go:wasmexport near:agent/tool@0.3.0#execute
func execute(address, size, _, _, _ uint32) *[2]option {
	params := json.RawMessage(kept[address][:size])
	if result := served.Run(context.Background(), tool().Name, params); result.Err != nil {
		response = [2]option{1: {some: true, value: newList(result.Err.Error())}}
	} else {
		response = [2]option{0: {some: true, value: newList(result.Text)}}
	}
	return &response
}

//go:wasmimport near:agent/host@0.3.0 secret-exists
func secretExists(name string) bool

//go:wasmimport near:agent/host@0.3.0 workspace-read
func hostRead(path string, result *option)

func workspaceRead(path string) (string, bool) {
	var result option
	hostRead(path, &result)
	return result.value.String(), result.some
}

//go:wasmimport near:agent/host@0.3.0 http-request
func hostRequest(method, url, headers string, hasBody bool, body string, hasTimeout bool, milliseconds uint32, result *httpResult)

// An httpResult holds a response, or an error in the place of its first two words.
type httpResult struct {
	_       structs.HostLayout
	failed  bool
	status  uint32 // the low half
	headers list
	body    list
}

func (r httpResult) message() string {
	return list{address: r.status, size: r.headers.address}.String()
}
