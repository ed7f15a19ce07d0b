package guest

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"
)

// transport sends requests through the host.
type transport struct{}

func (transport) RoundTrip(req *http.Request) (*http.Response, error) {
	var body strings.Builder
	if req.Body != nil {
		defer req.Body.Close()
		if _, err := io.Copy(&body, req.Body); err != nil {
			return nil, err
		}
	}
	if err := req.Context().Err(); err != nil {
		return nil, err
	}
	headers := map[string]string{}
	for name, values := range req.Header {
		headers[name] = strings.Join(values, ", ")
	}
	encoded, _ := json.Marshal(headers) // strings always encode
	deadline, _ := req.Context().Deadline()
	left := time.Until(deadline)
	// A distant deadline is the pipeline's, and must not replace the host's default.
	urgent := !deadline.IsZero() && left < time.Hour

	var result httpResult
	hostRequest(req.Method, req.URL.String(), string(encoded), body.Len() > 0, body.String(), urgent, uint32(max(1, left.Milliseconds())), &result)
	if result.failed {
		return nil, errors.New(result.message())
	}
	status := int(uint16(result.status))
	resp := &http.Response{
		StatusCode: status, Status: fmt.Sprint(status, " ", http.StatusText(status)), Proto: "HTTP/1.1", ProtoMajor: 1, ProtoMinor: 1,
		Header: http.Header{}, Body: io.NopCloser(strings.NewReader(result.body.String())), ContentLength: int64(result.body.size), Request: req,
	}
	clear(headers)
	if err := json.Unmarshal([]byte(result.headers.String()), &headers); err != nil {
		return nil, err
	}
	for name, value := range headers {
		resp.Header.Set(name, value)
	}
	return resp, nil
}
