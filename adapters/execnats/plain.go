package execnats

import (
	"bytes"
	"encoding/json"
	"slices"
)

// Most tasks have no options, and encoding/json costs those more than the rest
// of their way through this package. So their envelopes are written and read
// here. FuzzEnvelope checks that both ways agree.
const plainStart, plainMiddle = `{"v":1,"id":"`, `","arg":`

func (e *envelope) isPlain() bool {
	return !e.Awaited && e.Name == "" && e.Priority == 0 && e.Flags == 0 && e.Timeout == nil &&
		e.Deadline.IsZero() && e.NotBefore.IsZero() && e.Retry == nil && len(e.Trace) == 0 && !e.NewTrace
}

func (e *envelope) encode() ([]byte, error) {
	if e.isPlain() {
		return slices.Concat([]byte(plainStart), []byte(e.ID), []byte(plainMiddle), e.Arg, []byte("}")), nil
	}
	return json.Marshal(*e) // a copy, so that e can stay on its stack
}

func cutPlain(data []byte) (id string, arg []byte, ok bool) {
	rest, starts := bytes.CutPrefix(data, []byte(plainStart))
	rest, ends := bytes.CutSuffix(rest, []byte("}"))
	if !starts || !ends {
		return "", nil, false
	}
	text, arg, _ := bytes.Cut(rest, []byte(plainMiddle))
	id = string(text)
	return id, bytes.TrimSpace(arg), validID(id) && json.Valid(arg)
}
