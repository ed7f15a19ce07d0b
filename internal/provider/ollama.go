package provider

import (
	"fmt"
	"net"
	"strings"
	"unicode"

	"github.com/goagent/go-agent/llm"
)

const ollamaPort = "11434"

// ollamaURL completes OLLAMA_HOST, which may lack the scheme, the host or the port.
func ollamaURL(value string) string {
	value = strings.TrimSuffix(strings.TrimRight(value, "/"), "/v1")
	if strings.Contains(value, "://") {
		return value + "/v1"
	}
	host, port, err := net.SplitHostPort(value)
	if err != nil {
		host, port = strings.Trim(value, "[]"), ollamaPort
	}
	if host == "" || net.ParseIP(host).IsUnspecified() {
		host = "localhost"
	}
	return "http://" + net.JoinHostPort(host, port) + "/v1"
}

// checkAllRead refuses an answer to half a question. Ollama cuts a prompt that
// passes its context, and only its count of tokens gives that away.
func (c *Connection) checkAllRead(req llm.Request, usage llm.Usage) error {
	const fewestAfterCut = 1000 // a lower count may only leave out what was cached
	isOllama := c.preset.Name == "ollama" || strings.Contains(c.base.BaseURL, ":"+ollamaPort)
	if !isOllama || usage.Input < fewestAfterCut || len(req.Messages) == 0 {
		return nil
	}
	if usage.Input >= fewestTokens(req.Messages[len(req.Messages)-1].Text) {
		return nil
	}
	return fmt.Errorf("only %d tokens of a longer prompt were read; restart Ollama with a larger OLLAMA_CONTEXT_LENGTH, such as 32768, or send less", usage.Input)
}

// fewestTokens is less than any tokenizer makes of s: three for four words, and
// one for three Chinese characters.
func fewestTokens(s string) int {
	words, characters, inWord := 0, 0, false
	for _, r := range s {
		wasInWord := inWord
		inWord = unicode.In(r, unicode.Letter, unicode.Mark, unicode.Digit)
		if unicode.Is(unicode.Han, r) {
			characters++
		} else if inWord && !wasInWord {
			words++
		}
	}
	return words*3/4 + characters/3
}
