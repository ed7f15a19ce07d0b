package llm

import "slices"

// Repair returns history in a form that every provider accepts: each call is
// followed by one result, in call order. A call that a crash left unanswered gets
// an error result, and a result that answers no call is dropped.
func Repair(history []Message) []Message {
	valid := make([]Message, 0, len(history))
	for i, m := range history {
		if m.Role == RoleTool {
			continue
		}
		valid = append(valid, m)
		if len(m.Calls) == 0 {
			continue
		}
		results := history[i+1:]
		if end := slices.IndexFunc(results, func(m Message) bool { return m.Role != RoleTool }); end >= 0 {
			results = results[:end]
		}
		for n, call := range m.Calls {
			if n >= len(results) || results[n].CallID != call.ID {
				n = slices.IndexFunc(results, func(m Message) bool { return m.CallID == call.ID })
			}
			if n >= 0 {
				valid = append(valid, results[n])
				continue
			}
			valid = append(valid, Message{
				Role: RoleTool, CallID: call.ID, Notes: Notes{Failed: true},
				Text: "Error: the program stopped before this call returned. It may or may not have taken effect.",
			})
		}
	}
	return valid
}
