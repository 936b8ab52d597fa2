package execnats

import (
	jsonv1 "encoding/json"
	"encoding/json/jsontext"
	"encoding/json/v2"
)

// wireFormat is that of encoding/json, for which users' types are tagged, but
// for the places where that changes a value in silence. Text that is not UTF-8
// and a struct with no exported field are errors, and a value is written by its
// MarshalJSON even if that takes a pointer, as big.Int's does.
var wireFormat = json.JoinOptions(
	jsonv1.DefaultOptionsV1(),
	jsontext.AllowInvalidUTF8(false),
	jsonv1.ReportErrorsWithLegacySemantics(false),
	jsonv1.CallMethodsWithLegacySemantics(false),
	// Escapes would make markup up to six times as long.
	jsontext.EscapeForHTML(false),
	jsontext.EscapeForJS(false),
)

func encode[T any](value T) ([]byte, error) { return json.Marshal(&value, wireFormat) }

func decode[T any](data []byte, into *T) error { return json.Unmarshal(data, into, wireFormat) }
