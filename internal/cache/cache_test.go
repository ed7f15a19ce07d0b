package cache

import (
	"context"
	"os"
	"testing"
	"testing/synctest"
	"time"
)

func TestLifetime(t *testing.T) {
	for _, dir := range []string{"", t.TempDir()} {
		synctest.Test(t, func(t *testing.T) {
			c := &Cache{Dir: dir}
			c.Put("k", []byte("v"), time.Minute)
			if got, _ := c.Get("k"); string(got) != "v" {
				t.Errorf("in %q, a fresh entry is %q", dir, got)
			}
			time.Sleep(time.Minute)
			if _, ok := c.Get("k"); ok {
				t.Errorf("in %q, an entry outlived its lifetime", dir)
			}
		})
	}
}

func TestDamageIsAMiss(t *testing.T) {
	c := &Cache{Dir: t.TempDir()}
	c.Put("k", []byte("a whole value"), time.Hour)
	if err := os.Truncate(c.path("k"), headerSize+3); err != nil {
		t.Fatal(err)
	}
	if got, ok := c.Get("k"); ok {
		t.Errorf("got %q", got)
	}
}

func TestOneCallersCancellationSparesTheOthers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var c Cache
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		go func() {
			_, _ = c.Do(ctx, "k", time.Hour, func() ([]byte, error) { <-ctx.Done(); return nil, ctx.Err() })
		}()
		synctest.Wait()
		if got, err := c.Do(t.Context(), "k", time.Hour, func() ([]byte, error) { return []byte("v"), nil }); string(got) != "v" {
			t.Errorf("got %q, %v", got, err)
		}
	})
}
