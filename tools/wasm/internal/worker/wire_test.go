package worker

import (
	"bytes"
	"errors"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestAPipeSkipsWhatOtherPackagesPrinted(t *testing.T) {
	stream := bytes.NewBufferString(strings.Repeat("a banner\n", 1000) + "\x00" + greeting)
	pipe, err := Connect(stream, stream)
	if err != nil {
		t.Fatal(err)
	}
	sent := Message{Kind: Fetch, HTTP: HTTP{Method: "PUT"}, Body: []byte{0, 0xff}}
	if err := pipe.Send(sent); err != nil {
		t.Fatal(err)
	}
	got, err := pipe.Receive()
	if diff := cmp.Diff(sent, got); err != nil || diff != "" {
		t.Errorf("%v\n%s", err, diff)
	}
	stream.WriteString("\x02\x00\x00\x00\xff\xff\xff\xff{}")
	if _, err := pipe.Receive(); !errors.Is(err, ErrTooLarge) {
		t.Errorf("a 4 GiB message gives %v", err)
	}
}
