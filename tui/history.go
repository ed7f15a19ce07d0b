package tui

import "slices"

// A history is the earlier prompts that Up and Down walk through.
type history struct {
	prompts []string
	back    int    // how far from the draft
	draft   string // what was being typed before the walk
}

func (h *history) prepend(earlier []string) { h.prompts = slices.Concat(earlier, h.prompts) }

func (h *history) add(prompt string) {
	if n := len(h.prompts); n == 0 || h.prompts[n-1] != prompt {
		h.prompts = append(h.prompts, prompt)
	}
	h.back = 0
}

// move steps from current: by -1 to an older prompt, by +1 to a newer one.
func (h *history) move(by int, current string) (prompt string, ok bool) {
	back := h.back - by
	if back < 0 || back > len(h.prompts) {
		return "", false
	}
	if h.back == 0 {
		h.draft = current
	}
	if h.back = back; back == 0 {
		return h.draft, true
	}
	return h.prompts[len(h.prompts)-back], true
}
