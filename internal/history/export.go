package history

import (
	"fmt"
	"strings"

	"github.com/goagent/go-agent/internal/text"
	"github.com/goagent/go-agent/llm"
)

// Markdown writes messages as a document that is safe to print.
func Markdown(messages []llm.Message) string {
	var b strings.Builder
	calls := map[string]llm.Call{}
	speaker := ""
	for _, m := range messages {
		if m.Notes.Compaction != nil {
			continue
		}
		heading := "Assistant"
		if m.Role == llm.RoleUser {
			heading = "You"
		}
		if heading != speaker || m.Role == llm.RoleUser {
			speaker = heading
			fmt.Fprintf(&b, "## %s\n\n", heading)
		}
		for _, call := range m.Calls {
			calls[call.ID] = call
		}
		switch said := strings.TrimSpace(m.Text); {
		case m.Role == llm.RoleTool:
			call := calls[m.CallID]
			b.WriteString(text.Fence("text", fmt.Sprintf("> %s %s\n%s", call.Name, call.Args, said)) + "\n\n")
		case m.Notes.Failed:
			b.WriteString(said + "\n\n*(unfinished)*\n\n")
		case said != "":
			b.WriteString(said + "\n\n")
		}
		for _, image := range m.Images {
			fmt.Fprintf(&b, "*(%s, %s)*\n\n", image.MediaType, text.Size(len(image.Data)))
		}
	}
	return strings.TrimSuffix(text.Clean(b.String()), "\n")
}
