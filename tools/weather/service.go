package weather

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/goagent/go-agent/internal/cache"
	"github.com/goagent/go-agent/internal/files"
	"github.com/goagent/go-agent/internal/httpx"
	"github.com/goagent/go-agent/internal/retry"
	"github.com/goagent/go-agent/internal/text"
)

const (
	maxParallel     = 4 // the service runs one request per address and queues about five
	maxReply        = 4 << 20
	attemptTimeout  = 10 * time.Second
	placeLifetime   = 30 * 24 * time.Hour
	weatherLifetime = 10 * time.Minute
)

// A service is the client for Open-Meteo that the three tools share.
type service struct {
	Config
	replies cache.Cache
	slots   chan struct{}
}

// get decodes the reply of an endpoint such as "forecast" into v.
func (s *service) get(ctx context.Context, endpoint string, query url.Values, v any) error {
	host, lifetime := "geocoding-api", placeLifetime
	switch endpoint {
	case "forecast":
		host, lifetime = "api", weatherLifetime
	case "air-quality":
		host, lifetime = "air-quality-api", weatherLifetime
	}
	if s.APIKey != "" {
		host = "customer-" + host
		query.Set("apikey", s.APIKey)
	}
	base := strings.TrimSuffix(strings.TrimRight(s.BaseURL, "/"), "/v1")
	address := cmp.Or(base, "https://"+host+".open-meteo.com") + "/v1/" + endpoint + "?" + query.Encode()

	body, err := s.replies.Do(ctx, address, lifetime, func() (body []byte, err error) {
		tries := 0
		err = retry.Do(ctx, 3, nil, func() error {
			body, err = s.request(ctx, address, v)
			if tries++; tries > 1 && !errors.Is(err, errCrowded) {
				return retry.Stop(err)
			}
			return err
		})
		return body, err
	})
	if err != nil {
		return fmt.Errorf("the weather service failed: %w", err)
	}
	return json.Unmarshal(body, v)
}

// errCrowded is the one failure that is worth more than a second try.
var errCrowded = errors.New("too many concurrent requests from this address; try again in a moment")

// request returns a body that decodes into v, so that no other is cached.
func (s *service) request(ctx context.Context, address string, v any) ([]byte, error) {
	select {
	case s.slots <- struct{}{}:
		defer func() { <-s.slots }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	ctx, cancel := context.WithTimeout(ctx, attemptTimeout)
	defer cancel()
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return nil, retry.Stop(httpx.Cause(err))
	}
	req.Header.Set("User-Agent", httpx.UserAgent())
	resp, err := cmp.Or(s.Client, httpx.Client()).Do(req)
	if err != nil {
		return nil, fmt.Errorf("cannot reach %s (%s); check the network or HTTPS_PROXY", req.URL.Host, s.quote(httpx.Cause(err).Error()))
	}
	defer resp.Body.Close()
	body, err := files.ReadAll(resp.Body, maxReply)
	if err != nil {
		return nil, fmt.Errorf("reading its reply: %w", err)
	}

	var failure struct{ Reason string }
	_ = json.Unmarshal(body, &failure) // a gateway's page has no reason
	if resp.StatusCode == http.StatusOK && failure.Reason == "" {
		if json.Unmarshal(body, v) != nil {
			return nil, errors.New("its reply is broken or not weather data; try again later")
		}
		return body, nil
	}
	err = fmt.Errorf("%s (HTTP %d)", cmp.Or(s.quote(failure.Reason), http.StatusText(resp.StatusCode)), resp.StatusCode)
	switch {
	case strings.Contains(failure.Reason, "concurrent"):
		return nil, errCrowded
	case resp.StatusCode >= 500:
		return nil, err
	}
	return nil, retry.Stop(err)
}

// quote makes outside text fit for an error.
func (s *service) quote(outside string) string {
	return text.Line(text.Redact(outside, s.APIKey), 300)
}
