package tools

// A Card is a small table that shows a result to a person. It is data, not
// terminal codes, so that any tool may offer one and any screen can draw it.
type Card struct {
	Title  string   `json:"title,omitempty"`
	Rows   [][]Cell `json:"rows,omitempty"`  // cells line up in columns
	Notes  []Cell   `json:"notes,omitempty"` // full-width lines under the rows
	Footer string   `json:"footer,omitempty"`
}

// A Cell holds text or a bar.
type Cell struct {
	Text  string `json:"text,omitempty"`
	Bar   *Bar   `json:"bar,omitempty"`
	Tone  Tone   `json:"tone,omitempty"`
	Right bool   `json:"right,omitempty"` // align to the right, as for numbers
}

// A Bar fills part of a track that runs from 0 to 1.
type Bar struct {
	From float64 `json:"from"`
	To   float64 `json:"to"`
}

// A Tone says what a cell means. The screen chooses the colour.
type Tone string

// The tones, beside the plain zero value.
const (
	Faint Tone = "faint"
	Cool  Tone = "cool"
	Warm  Tone = "warm"
	Good  Tone = "good"
	Alert Tone = "alert"
)
