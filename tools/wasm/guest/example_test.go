package guest_test

import (
	"context"
	"fmt"

	"github.com/goagent/go-agent/tools"
	"github.com/goagent/go-agent/tools/wasm/guest"
)

func ExampleServe() {
	type greetArgs struct {
		Name string `json:"name"`
	}
	greet := tools.New("greet", "Greet someone.", func(_ context.Context, in greetArgs) (string, error) {
		return "Hello, " + in.Name, nil
	})
	guest.Serve(greet) // in an init function

	// Outside the sandbox it is a tool like any other, as for a test.
	fmt.Println(tools.NewRegistry(greet).Run(context.Background(), "greet", []byte(`{"name":"Go"}`)).Text)
	// Output: Hello, Go
}
