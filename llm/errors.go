package llm

import (
	"cmp"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/goagent/go-agent/internal/retry"
	"github.com/goagent/go-agent/internal/text"
)

// An Error is a provider's refusal. By [errors.Is] it matches [ErrAuth],
// [ErrQuota], [ErrOverflow] or [ErrNoModel], if it is of that kind.
type Error struct {
	// Status is the HTTP status. For an error within a stream it is the error's
	// own, or zero if that gives none.
	Status  int
	Code    string
	Message string // on one line, with secrets masked

	said string // all that it says, unmasked, for rules to match
	wait time.Duration
}

func (e *Error) Error() string {
	lead := "the provider failed"
	if kind := e.kind(); kind != nil {
		lead = kind.Error()
	} else if e.Status/100 == 4 {
		lead = "the provider refused the request"
	}
	if e.Status != 0 {
		lead += " (" + strings.TrimSpace(fmt.Sprint(e.Status, " ", http.StatusText(e.Status))) + ")"
	}
	if detail := cmp.Or(e.Message, e.Code); detail != "" {
		return lead + ": " + detail
	}
	return lead
}

// Is reports whether e is of the kind that target stands for.
func (e *Error) Is(target error) bool {
	return slices.Contains([]error{ErrAuth, ErrQuota, ErrOverflow, ErrNoModel}, target) && e.kind() == target //nolint:errorlint // both are sentinels
}

const (
	quotaWords = `insufficient.(user.)?(quota|balance|credit|funds)|exceeded.(your.)?current.quota|quota.{0,20}(exhausted|used up)|` +
		`(credit|account) balance|balance is (insufficient|not enough)|out of credit|all (\w+ )?credits|(billing.hard|spend(ing)?).limit|` +
		`arrearage|余额不足|额度不足|额度已用尽|欠费`
	overflowWords = `context.(length|size|window|limit)|(prompt|input|messages?) (is |are )?too long|maximum (allowed )?(input|prompt) (length|tokens?)|` +
		`input token count.*exceeds|exceeded model token limit|range of input length|reduce the length of the messages|` +
		`too many (input|prompt) tokens|inputs\W+tokens.{0,30}must be|prompt exceeds max|longer than the maximum model length|max_seq_len|上下文.{0,8}(超|长度)|(输入|prompt).{0,8}(超长|过长)`
	authWords    = `api.?key.{0,20}(not valid|invalid|expired|missing)|(invalid|incorrect|missing|no) ?.?(x-)?api.?key|authentication.(error|fail)|unauthenticated|令牌.{0,4}(无效|过期)|无效的令牌`
	noModelWords = `model.not.(found|exist)|(unknown|invalid|no such|not a valid|unsupported).model\b|deploymentnotfound|模型不存在|` +
		`\bmodels?\b\W+(\S+ )?(does not exist|(is |was )?not found|has been (decommissioned|deprecated|retired))|not_found_error.*\bmodel:`
)

// kind returns the sentinel that e stands for, or nil. Words come before the
// status, which gateways get wrong.
func (e *Error) kind() error {
	limited := e.Status == http.StatusTooManyRequests
	switch {
	case e.Code == "insufficient_quota", e.Status == http.StatusPaymentRequired, e.wait == 0 && e.says(quotaWords):
		return ErrQuota
	case e.Status == http.StatusUnauthorized, !limited && e.says(authWords):
		return ErrAuth
	case e.Status == http.StatusRequestEntityTooLarge, !limited && e.says(overflowWords) && !e.says(`max_\w*tokens\W+is too large`):
		return ErrOverflow
	case e.says(noModelWords):
		return ErrNoModel
	case e.Status == http.StatusForbidden && e.says(`\bkey|token|auth|credential|forbidden`):
		return ErrAuth
	}
	return nil
}

// transient reports whether the same request may yet succeed.
func (e *Error) transient() bool {
	const (
		badSample = `tool_use_failed|output_parse_failed|failed to call a function`
		lasting   = filterWords + `|not support|requires --|must alternate` // llama.cpp says these with 500
	)
	return e.kind() == nil && !e.says(lasting) && (e.Status == 0 || retry.Transient(e.Status) || e.says(badSample))
}

// says compiles its pattern each time, so that a run with no error pays nothing.
func (e *Error) says(pattern string) bool {
	return regexp.MustCompile(`(?is)` + pattern).MatchString(cmp.Or(e.said, e.Code+" "+e.Message))
}

// parseError reads an error of any shape.
func parseError(status int, body string, secrets []string) *Error {
	const maxMessage, maxSaid = 600, 4 << 10
	e := &Error{Status: status}
	message, fault := strings.TrimSpace(body), gjson.Result{}
	if valid([]byte(body)) {
		fault = innermost(gjson.Parse(body))
		message = cmp.Or(describe(fault, 0), message)
	}
	if strings.HasPrefix(message, "<") {
		message = "" // a proxy's page
	}
	code, kind := first(fault, "code", "status_code").String(), first(fault, "type", "status").String()
	e.said = text.Head(fmt.Sprintf("%q %s %s %s", fault.Get("param").Str, code, kind, message), maxSaid)
	e.Code = text.Line(text.Redact(cmp.Or(code, kind), secrets...), maxMessage)
	e.Message = text.Line(text.Redact(message, secrets...), maxMessage)
	e.wait = cmp.Or(namedWait(text.Head(body, 4*maxSaid)), namedWait(e.said)) // the body may escape its words
	if status == http.StatusOK {
		e.Status = ownStatus(e, fault)
	}
	return e
}

// innermost unwraps the arrays and members that providers put round an error.
func innermost(v gjson.Result) gjson.Result {
	for range 4 {
		if inner := first(v, "0", "error", "errors", "base_resp"); inner.IsObject() || inner.IsArray() {
			v = inner
		}
	}
	return v
}

// describe finds the words of an error.
func describe(v gjson.Result, depth int) string {
	switch {
	case v.Type != gjson.JSON || depth > 4:
		return v.String()
	case v.IsArray():
		var all []string
		for item := range v.Values() {
			all = append(all, describe(item, depth+1))
		}
		return strings.Join(all, "; ")
	}
	words := describe(first(v, "message", "error", "detail", "msg", "status_msg", "error_msg", "title"), depth+1)
	if at := v.Get("loc"); at.IsArray() { // a validator's path to the field
		words = at.Raw + ": " + words
	}
	if upstream := v.Get("metadata.raw").String(); valid([]byte(upstream)) {
		words += ": " + describe(innermost(gjson.Parse(upstream)), depth+1)
	} else if upstream != "" && upstream[0] != '<' {
		words += ": " + upstream
	}
	return words
}

// ownStatus returns the status that an error sent under 200 should have had.
func ownStatus(e *Error, fault gjson.Result) int {
	for _, name := range []string{"code", "status", "status_code", "http_code"} {
		if n := fault.Get(name).Int(); n >= 400 && n < 600 {
			return int(n)
		}
	}
	switch {
	case e.says(`rate.?limit`):
		return http.StatusTooManyRequests
	case e.says(`invalid.(request|argument|param|prompt)|bad.?request`):
		return http.StatusBadRequest
	}
	return 0
}

// namedWait finds a wait such as "try again in 1m2.5s", "retryDelay": "7s" or "2 秒后重试".
func namedWait(body string) time.Duration {
	const (
		lead   = `(?:(?:try again|retry|resets?) (?:in|after)|\bwait(?: for)?|retry.?(?:delay|after)(?:.seconds)?\W+|等待) ?`
		amount = `((?:[\d.]+[hm])*[\d.]*\d) ?`
	)
	// Days, dates and times of day are matched so that they fail to parse, and are not taken for seconds.
	m := regexp.MustCompile(`(?i)` + lead + amount + `(ms|milli|month|m|h|毫秒|分|小时|day|week|天|[-:]|)|` +
		amount + `(毫秒|秒|分|小时)钟?[之以]?后`).FindStringSubmatch(body)
	if m == nil {
		return 0
	}
	unit := strings.NewReplacer("milli", "ms", "毫秒", "ms", "秒", "s", "分", "m", "小时", "h").Replace(strings.ToLower(m[2] + m[4]))
	wait, _ := time.ParseDuration(m[1] + m[3] + cmp.Or(unit, "s"))
	return wait
}

// failed reports whether a frame with no choices, or a body, is an error of a
// shape that has no "error" member.
func failed(frame gjson.Result) bool {
	code := first(frame, "code", "status_code", "statusCode", "base_resp.status_code").String()
	return first(frame, "object", "type").Str == "error" || frame.Get("detail").Exists() ||
		!slices.Contains([]string{"", "0", "200", "ok", "success"}, strings.ToLower(code)) ||
		code == "" && frame.Get("message").Type == gjson.String && !first(frame, "type", "usage", "object").Exists()
}
