package weather

import (
	"errors"
	"slices"
	"strings"

	"github.com/goagent/go-agent/tools"
)

var errNoData = errors.New("the weather service has no data for this place")

// A report is a result in the making: text for the model, and a card for people.
type report struct {
	language
	lines   []string
	card    tools.Card
	flagged bool
}

func newReport(p place, l language) *report {
	r := &report{language: l, lines: []string{p.String()}, card: tools.Card{Title: p.title()}}
	if p.runnerUp != nil {
		r.say("Not: " + p.runnerUp.title())
		r.card.Notes = []tools.Cell{{Text: l.pick("There is also ", "另有 ") + p.runnerUp.title(), Tone: tools.Faint}}
	}
	return r
}

func (r *report) say(line string) { r.lines = append(r.lines, line) }

// describe adds a line of a moment's known facts, with its extremes after a "!".
func (r *report) describe(when string, m moment, facts ...string) {
	line := when + ": " + r.orNoData(join(", ", facts...))
	if extremes := strings.Join(r.extremes(m), ", "); extremes != "" {
		r.flagged = true
		line += " !" + extremes
		r.card.Notes = append(r.card.Notes, tools.Cell{Text: "! " + when + ": " + extremes, Tone: tools.Alert})
	}
	r.say(line)
}

func (r *report) row(cells ...tools.Cell) { r.card.Rows = append(r.card.Rows, cells) }

func (r *report) orNoData(s string) string {
	if s == "" {
		return r.noData()
	}
	return s
}

// output ends the report with the credit that the data's licence asks for.
func (r *report) output(source string) tools.Output {
	if r.flagged {
		r.say("! = from forecast, not an official alert")
		r.card.Notes = append(r.card.Notes, tools.Cell{Text: r.pick("Derived from the forecast; not an official alert", "根据预报数据推算，并非官方预警"), Tone: tools.Faint})
	}
	r.say("Data: " + source)
	r.card.Footer = r.pick("Data by ", "数据来自 ") + source + " · https://open-meteo.com/"
	return tools.Output{Text: strings.Join(r.lines, "\n"), Card: &r.card}
}

// join leaves out the parts that are empty.
func join(separator string, parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(s string) bool { return s == "" }), separator)
}

// labelled is empty if the values are.
func labelled(label string, values ...string) string {
	if value := join(" ", values...); value != "" {
		return label + " " + value
	}
	return ""
}
