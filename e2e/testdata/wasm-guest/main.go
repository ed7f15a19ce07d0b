// This guest uses each part of package guest, and misbehaves on request.
package main

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/goagent/go-agent/tools"
	"github.com/goagent/go-agent/tools/wasm/guest"
)

type args struct {
	Do string `json:"do"`
	To string `json:"to,omitempty"`
}

var hoard [][]byte

func run(_ context.Context, in args) (string, error) {
	switch in.Do {
	case "post":
		resp, err := http.Post(in.To, "text/plain", strings.NewReader(strings.Repeat("上", 300_000)))
		if err != nil {
			return "", err
		}
		defer resp.Body.Close()
		body, err := io.ReadAll(resp.Body)
		return fmt.Sprint(resp.Status, " ", resp.Header.Get("X-Echo"), " ", len(body), " ", guest.HasSecret("key"), " ", guest.HasSecret("other")), err
	case "read":
		return guest.ReadFile(in.To)
	case "sleep":
		time.Sleep(time.Hour)
	case "hoard":
		for {
			hoard = append(hoard, make([]byte, 1<<20))
		}
	case "flood":
		for {
			fmt.Println(strings.Repeat("spam ", 1000))
		}
	}
	panic("asked to " + in.Do)
}

func init() { guest.Serve(tools.New("probe", "Try the sandbox.", run)) }

func main() {}
