package execnats

import (
	"bytes"
	"encoding/json"
	"slices"

	"github.com/heddle/heddle/result"
)

// Most tasks have no options, and encoding/json costs those more than the rest
// of their way through this package. So their envelopes and outcomes are written
// and read here. FuzzEnvelope checks that both ways agree.
const (
	plainStart   = `{"v":1,"id":"`
	plainAwaited = `,"awaited":true`
	plainArg     = `,"arg":`
	plainSuccess = `{"v":1,"status":"completed","value":`
)

func (e *envelope) isPlain() bool {
	return e.Name == "" && e.Priority == 0 && e.Flags == 0 && e.Timeout == nil &&
		e.Deadline.IsZero() && e.NotBefore.IsZero() && e.Retry == nil && len(e.Trace) == 0 && !e.NewTrace
}

func (e *envelope) encode() ([]byte, error) {
	if !e.isPlain() {
		return json.Marshal(*e) // a copy, so that e can stay on its stack
	}
	var awaited []byte
	if e.Awaited {
		awaited = []byte(plainAwaited)
	}
	return slices.Concat([]byte(plainStart), []byte(e.ID), []byte(`"`), awaited, []byte(plainArg), e.Arg, []byte("}")), nil
}

func cutPlain(data []byte) (e envelope, ok bool) {
	rest, ok := bytes.CutPrefix(data, []byte(plainStart))
	if !ok {
		return e, false
	}
	id, rest, _ := bytes.Cut(rest, []byte(`"`))
	rest, e.Awaited = bytes.CutPrefix(rest, []byte(plainAwaited))
	e.Version, e.ID = version, string(id)
	e.Arg, ok = cutLastField(rest, plainArg)
	return e, ok && validID(e.ID)
}

func (o outcome) encode() ([]byte, error) {
	if o.Status == result.Completed.String() && len(o.Value) > 0 {
		return slices.Concat([]byte(plainSuccess), o.Value, []byte("}")), nil
	}
	return json.Marshal(o)
}

// cutLastField returns the one value between prefix and a closing brace.
func cutLastField(data []byte, prefix string) (value []byte, ok bool) {
	value, starts := bytes.CutPrefix(data, []byte(prefix))
	value, ends := bytes.CutSuffix(value, []byte("}"))
	return bytes.TrimSpace(value), starts && ends && json.Valid(value)
}
