package llm

// code follows Markdown far enough to tell what is quoted: a fenced or indented
// block, a span between backticks, or a line that starts with ">".
type code struct {
	line, indent int
	inLine       bool // past the line's indent
	lineQuoted   bool
	run, opened  delimiter // the one being read; the one that the code began with
}

type delimiter struct {
	mark   byte
	length int
	leads  bool // it starts its line
	line   int
}

func (d delimiter) isFence() bool { return d.leads && d.length >= 3 }

// step reports whether c is quoted.
func (k *code) step(c byte) bool {
	if k.run.length > 0 && c != k.run.mark {
		k.endRun()
	}
	switch {
	case c == '`' || c == '~':
		k.run = delimiter{c, k.run.length + 1, k.run.leads || !k.inLine, k.line}
		k.inLine = true
	case c == '\n':
		if !k.inLine && k.opened.length < 3 { // a span ends with its paragraph
			k.opened = delimiter{}
		}
		k.line, k.indent, k.inLine, k.lineQuoted = k.line+1, 0, false, false
	case k.inLine || c == '\r':
	case c == ' ':
		k.indent++
	case c == '\t':
		k.indent += 4
	default:
		k.inLine, k.lineQuoted = true, k.indent >= 4 || c == '>'
	}
	return k.opened.length > 0 || k.lineQuoted
}

func (k *code) endRun() {
	run, opened := k.run, k.opened
	switch k.run = (delimiter{}); {
	case opened.length == 0:
		if run.mark == '`' || run.isFence() {
			k.opened = run
		}
	case run.isFence() && opened.length < 3:
		k.opened = run // the span before it was a stray backtick
	case run.mark != opened.mark:
	case opened.isFence() && run.length >= opened.length && (run.leads || run.line == opened.line), !opened.isFence() && run.length == opened.length:
		k.opened = delimiter{}
	}
}
