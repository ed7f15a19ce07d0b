package llm

import (
	"bytes"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"
)

// A change is one way in which a request departs from its plain form, to suit a
// server. The values are stored.
type change string

const (
	effortNone    change = "effort none"
	useResponses  change = "responses"
	unstreamed    change = "unstreamed"
	tokenLimit    change = "token limit"
	bareSchemas   change = "bare schemas"
	noTools       change = "no tools"
	callsAsText   change = "calls as text"
	shortIDs      change = "short ids"
	namedResults  change = "named results"
	nullContent   change = "null content"
	noSystem      change = "no system role"
	alternate     change = "alternate roles"
	fillReasoning change = "fill reasoning"
	fillSignature change = "fill signature"
	noImages      change = "no images"
	skipImages    change = "skip images"
	skipOpaque    change = "skip opaque"
)

// passing reports whether c answers a fault in one conversation, and says
// nothing about the server.
func (c change) passing() bool { return c == skipImages || c == skipOpaque }

// dropped is tied to a setting's value, as the next value may be a good one.
func dropped(f field) change {
	return change("drop " + f.name + " " + digest(string(appendJSON(nil, f.value))))
}

func renamed(name string) change  { return change("rename " + name) }
func unechoed(name string) change { return change("no echo " + name) }

const (
	refusalWords = `(not|n't) (currently |yet )?(be )?(support|allow|permit|enable|accept|available|recogni)|` +
		`unsupported|unknown|unrecogni|unexpected|extra.(inputs|forbidden)|不支持`
	missingWords = `missing|required|must be (passed|provided|sent|included)`
	imageWords   = `image|vision|multi.?modal|图片|图像|content.{0,40}(must be a|expected a|valid) string`
)

// A rule makes a change when a refusal says all of its patterns.
type rule struct {
	change change
	says   []string
}

// rules come before a field that a refusal names, and lastRules after it.
var rules, lastRules = []rule{
	{effortNone, []string{`reasoning.effort`, `\b(?-i:none)\b`, `tool|function`}},
	{useResponses, []string{`/responses\b|responses (api|endpoint)`}},
	{unstreamed, []string{`^"stream"|"body", ?"stream"|verified to stream|with stream\b|\bstream\b.{0,30}\bfalse\b|non.?stream|不支持.{0,6}流式|` +
		`\bstream(ing)?\b.{0,40}(` + refusalWords + `)|(` + refusalWords + `).{0,30}\bstream(ing)?\b`}},
	{tokenLimit, []string{`max_tokens`, missingWords}},
	{fillReasoning, []string{`reasoning_content`, missingWords}},
	{fillSignature, []string{`thought.?signature`, missingWords}},
}, []rule{
	{skipOpaque, []string{`signature|encrypted.content`, `invalid|corrupt|verif|decrypt`}},
	{shortIDs, []string{`(tool.?(call|use)s?|\bcall)[\W\d_]*id\b`}},
	{namedResults, []string{`function_?response\.name|\btool\b.{0,40}\bname\b`, missingWords + `|empty`}},
	{skipImages, []string{imageWords, `format|size|too large|decode|dimension`}},
	{noImages, []string{imageWords, refusalWords + `|no endpoints|only supported|string|not a multi`}},
	{skipImages, []string{imageWords}},
	{noSystem, []string{`\bsystem\b|developer instruction`, refusalWords}},
	{alternate, []string{`alternate|after (role )?.?tool|role.{0,40}(order|follow)`}},
	{nullContent, []string{`content|text`, `empty|at least 1|too short`}},
	{callsAsText, []string{`toolconfig|without .?tools|tools.{0,20}(must be|required)`}},
	{bareSchemas, []string{`schema|grammar|function_?declarations|tools\W+\d|\Wparameters\b|additionalProperties|keyword|` +
		`["'\x60](default|format|pattern|(exclusive)?m(in|ax)(imum|items|length))\W`}},
	{noTools, []string{`(not|n't) support (tool|function)|support tool use|\b(tools?|(tool|function).(use|call(s|ing)?))\W* (is |are )?(not |un)(supported|enabled)|` +
		`(unsupported|unrecognized|unknown)[a-z ]*\W+tools\W*$|"body", ?"tools"\]|不支持.{0,6}(工具|函数|tool|function)`}},
	{noTools, []string{`^"tools"`, `(param\w*|argument|field) (is )?not (supported|allowed)|(unsupported|unknown).param`}},
}

// adapt returns the request in a form that may meet a refusal. A change counts
// only if it alters the request, so no rule need ask whether it applies.
func (t *turn) adapt(sent draft, e *Error) (draft, bool) {
	invalid := e.Status == http.StatusBadRequest || e.Status == http.StatusUnprocessableEntity
	// Relays and local servers pass refusals on under other statuses.
	if e.kind() != nil || e.Status == http.StatusTooManyRequests || !invalid && !e.says(refusalWords+`|support|cannot use|alternate|grammar|schema|/responses`) {
		return sent, false
	}
	for _, c := range slices.Concat(matching(rules, e), sent.blamed(e), matching(lastRules, e)) {
		if t.changes.has(c) || (c == noImages || c == skipImages) && t.asksAboutImage() {
			continue
		}
		option := append(slices.Clip(t.changes), c)
		if d, err := t.draft(option); err == nil && (d.api != sent.api || !bytes.Equal(d.body, sent.body)) {
			t.changes = option
			return d, true
		}
	}
	// The server may have changed since it was last learnt.
	if invalid && !t.relearnt && len(t.memory.recall()) > 0 {
		t.changes, t.relearnt = nil, true
		d, err := t.draft(nil)
		return d, err == nil && !bytes.Equal(d.body, sent.body)
	}
	return sent, false
}

func matching(rules []rule, e *Error) []change {
	var found []change
	for _, r := range rules {
		if !slices.ContainsFunc(r.says, func(pattern string) bool { return !e.says(pattern) }) {
			found = append(found, r.change)
		}
	}
	return found
}

// blamed returns a change for each of d's optional fields that e names, in the
// order in which it names them.
func (d draft) blamed(e *Error) []change {
	var found []change
	at := map[change]int{}
	blame := func(name string, c change) {
		if place := mention(name).FindStringIndex(e.said); place != nil {
			found, at[c] = append(found, c), place[0]
		}
	}
	for _, f := range d.settings {
		if otherName[f.name] != "" && e.says(refusalWords+`|deprecated|instead`) && !e.says(`too large|range|at most|less than|exceed`) {
			blame(f.name, renamed(f.name))
		}
		blame(f.name, dropped(f))
	}
	echoed := slices.Sorted(maps.Keys(d.echoed))
	for _, name := range echoed {
		blame(name, unechoed(name))
	}
	slices.SortStableFunc(found, func(a, b change) int { return at[a] - at[b] })
	// A refusal that names nothing may well mean a field that the user did not ask for.
	const vague = `include_usage|extra (inputs|fields|param)|unknown (field|param)\w*\W*$|invalid api parameter|参数(有误|非法|错误)`
	if !e.says(vague) {
		return found
	}
	for _, name := range echoed {
		found = append(found, unechoed(name))
	}
	if i := d.settings.index("stream_options"); i >= 0 {
		found = append(found, dropped(d.settings[i]))
	}
	return found
}

// mention matches a field's name. One that is also a common word, such as
// "provider", must be set off as a name.
func mention(name string) *regexp.Regexp {
	quoted := regexp.QuoteMeta(strings.ToValidUTF8(name, ""))
	if strings.Contains(name, "_") || name == "temperature" {
		return regexp.MustCompile(`(?i)\b` + strings.ReplaceAll(quoted, "_", "[_ ]?") + `\b`)
	}
	return regexp.MustCompile(`(["'\x60]|(parameter|argument|field|property|supplied|body)s?[:.]? ?)` + quoted + `\b|\b` + quoted + `(:| parameter| is not)`)
}

type changes []change

func (cs changes) has(c change) bool { return slices.Contains(cs, c) }

func (cs changes) without(c change) changes {
	return slices.DeleteFunc(slices.Clone(cs), func(other change) bool { return other == c })
}
