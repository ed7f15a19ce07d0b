package declared_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"

	"github.com/goagent/go-agent/tools"
	"github.com/goagent/go-agent/tools/declared"
)

func ExampleLoad() {
	service := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintf(w, `{"stock": "12 of %s"}`, r.URL.Path)
	}))
	defer service.Close()

	// testdata/shop/stock.yaml has the url ${SHOP_URL}/items/{id}.
	loaded, broken := declared.Load("testdata/shop", declared.Options{
		Getenv: func(string) string { return service.URL },
	})
	for _, err := range broken {
		fmt.Println(err)
	}
	result := tools.NewRegistry(loaded...).Run(context.Background(), "stock", []byte(`{"id": 7}`))
	fmt.Println(result.Text)
	// Output: 12 of /items/7
}
