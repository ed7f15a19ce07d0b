package llm_test

import (
	"errors"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/goagent/go-agent/llm"
)

func TestErrors(t *testing.T) {
	for _, c := range []struct {
		status     int
		body, says string
		kind       error
		retried    bool
	}{
		{401, `{"error":"Bad key ` + key + `\u001b[2J"}`, "refused the key (401 Unauthorized): Bad key [redacted][2J", llm.ErrAuth, false},
		{400, `[{"error":{"message":"API key not valid.","status":"INVALID_ARGUMENT"}}]`, "API key not valid.", llm.ErrAuth, false},
		{403, message("Country not supported"), "Country not", nil, false},
		{402, message("Pay up"), "Pay up", llm.ErrQuota, false},
		{400, message("Your credit balance is too low"), "too low", llm.ErrQuota, false},
		{429, `{"error":{"code":"1113","message":"余额不足或无可用资源包"}}`, "余额不足", llm.ErrQuota, false},
		{429, message("Slow down: tokens per minute pass the context limit"), "Slow down", nil, true},
		{429, message("Rate limit reached. Please try again in 2h3m4.5s."), "try again in 2h3m5s", nil, false},
		{404, message(`model "m" not found, try pulling it first`), "try pulling", llm.ErrNoModel, false},
		{404, message("The model `m` does not exist or you do not have access to it."), "no such model", llm.ErrNoModel, false},
		{400, message("Model Not Exist"), "Not Exist", llm.ErrNoModel, false},
		{404, "404 page not found", "check the base URL, http://llm.test/v1,", nil, false},
		{200, "<!doctype html>", "web page; check the base URL", nil, false},
		{400, message("This model's maximum context length is 8192 tokens; reduce max_tokens"), "8192", llm.ErrOverflow, false},
		{500, message("prompt is too long: 9 tokens > 8 maximum"), "9 tokens", llm.ErrOverflow, false},
		{400, `{"object":"error","message":"Input length (9) exceeds the maximum allowed input length"}`, "Input length", llm.ErrOverflow, false},
		{413, "<html>", "413", llm.ErrOverflow, false},
		{400, `{"error":{"message":"Provider returned error","metadata":{"raw":"{\"error\":{\"message\":\"past the context window\"}}"}}}`, "returned error: past the", llm.ErrOverflow, false},
		{422, `{"detail":[{"loc":["body","x"],"msg":"Field required","input":{"stream_options":1}}]}`, `["body","x"]: Field required`, nil, false},
		{503, "<html>Busy</html>", "failed (503 Service Unavailable)", nil, true},
		{529, `{"type":"error","error":{"type":"overloaded_error","message":"Overloaded"}}`, "(529): Overloaded", nil, true},
		{200, ": ping\n\n" + data(`{"id":"1","error":"Upstream fell over"}`), "failed: Upstream fell over", nil, true},
		{200, `error: {"code":400,"message":"the request exceeds the available context size"}` + "\n\n", "(400 Bad Request)", llm.ErrOverflow, false},
		{200, "event: error\ndata: It broke\n\n", "It broke", nil, true},
		{200, data(`{"choices":[{"error":{"code":403,"message":"Flagged"}}]}`), "Flagged", nil, false},
		{200, data(`{"error":{"code":"content_filter","message":"Blocked"}}`), "Blocked", nil, false},
		{200, `{"choices":null,"base_resp":{"status_code":1008,"status_msg":"insufficient balance"}}`, "insufficient balance", llm.ErrQuota, false},
		{200, `{"code":401,"msg":"Sign in","success":false}`, "Sign in", llm.ErrAuth, false},
	} {
		t.Run(c.says, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				s := serve(refusal(c.status, c.body))
				got := ask(s.client(llm.Config{}), question())
				if got.err == nil || !strings.Contains(got.err.Error(), c.says) || strings.Contains(got.err.Error(), "<") || (len(s.requests) > 1) != c.retried {
					t.Errorf("got %v after %d requests", got.err, len(s.requests))
				}
				for _, kind := range []error{llm.ErrAuth, llm.ErrQuota, llm.ErrOverflow, llm.ErrNoModel} {
					if is := errors.Is(got.err, kind); is != errors.Is(c.kind, kind) {
						t.Errorf("Is(%v) = %v", kind, is)
					}
				}
			})
		})
	}
}

func TestNamedWaits(t *testing.T) {
	for want, a := range map[time.Duration]answer{
		3 * time.Second:         {status: 429, header: http.Header{"Retry-After": {"3"}}, parts: []string{message("You exceeded your current quota")}},
		7 * time.Second:         refusal(429, `[{"error":{"message":"You exceeded your current quota","details":[{"retryDelay": "7s"}]}}]`),
		1500 * time.Millisecond: refusal(429, message("Please retry in 1.5s.")),
		20 * time.Millisecond:   refusal(429, message("Please try again in 20ms.")),
		9 * time.Second:         refusal(200, data(`{"error":{"code":429,"message":"Retry after 9 seconds."}}`)),
		time.Minute:             refusal(503, message("Try again in 1 minute")),
	} {
		synctest.Test(t, func(t *testing.T) {
			if got := ask(serve(a, says("Hi")).client(llm.Config{}), question()); len(got.retries) != 1 || got.retries[0].Wait != want || got.text != "Hi" {
				t.Errorf("got %+v, want a wait of %v", got, want)
			}
		})
	}
}
