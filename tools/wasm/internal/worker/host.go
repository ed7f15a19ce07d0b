package worker

import "time"

// hostFuncs is the interface near:agent/host. A function's last argument is the
// address for a result that is more than one number.
func hostFuncs() map[string]hostFunc {
	return map[string]hostFunc{
		"log": {"iii>", func(in *instance, a args) {
			levels := [...]string{"trace", "debug", "info", "warn", "error"}
			in.log(levels[min(a.at(0), 4)], in.bytesArg(a, 1))
		}},
		"now-millis": {">I", func(_ *instance, a args) { a[0] = uint64(time.Now().UnixMilli()) }},
		"workspace-read": {"iii>", func(in *instance, a args) {
			if reply := in.parent.ask(Message{Kind: Read, Text: in.textArg(a, 0)}); reply.Fault == nil {
				in.putTagged(a.at(2), reply.Body)
			} else {
				in.putTag(a.at(2), 0)
			}
		}},
		"secret-exists": {"ii>i", func(in *instance, a args) {
			reply := in.parent.ask(Message{Kind: Secret, Text: in.textArg(a, 0)})
			if a[0] = 0; reply.Fault == nil {
				a[0] = 1
			}
		}},
		"tool-invoke": {"iiiii>", func(in *instance, a args) {
			in.putTagged(a.at(4), []byte("a sandboxed tool cannot call other tools"))
		}},
		"http-request": {"iiiiiiiiiiii>", (*instance).httpRequest},
	}
}

func (in *instance) httpRequest(a args) {
	request := Message{Kind: Fetch, HTTP: HTTP{Method: in.textArg(a, 0), URL: in.textArg(a, 2), Headers: in.textArg(a, 4)}}
	if a.at(6) != 0 {
		request.Body = in.bytesArg(a, 7)
	}
	if a.at(9) != 0 {
		request.HTTP.Timeout = time.Duration(a.at(10)) * time.Millisecond
	}
	result := a.at(11)
	switch reply := in.parent.ask(request); {
	case reply.Fault == nil:
		in.putTag(result, 0)
		le.PutUint16(in.view(result+4, 2), uint16(reply.HTTP.Status))
		in.putList(result+8, []byte(reply.HTTP.Headers))
		in.putList(result+16, reply.Body)
	case in.typed:
		in.putTag(result, 1)
		in.putTag(result+4, byte(reply.Fault.Cause))
		in.putTag(result+8, 0) // no code
		in.putTagged(result+20, []byte(reply.Fault.Message))
		if in.putTag(result+32, 0); reply.Fault.Sent {
			in.putTag(result+32, 1)
		}
	default:
		in.putTagged(result, []byte(reply.Fault.Message))
	}
}
