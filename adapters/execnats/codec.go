package execnats

import (
	jsonv1 "encoding/json"
	"encoding/json/jsontext"
	"encoding/json/v2"
)

// wireFormat is that of encoding/json, for which users' types are made. The
// defaults of v2 refuse many of those, such as a struct that embeds a mutex.
var wireFormat = json.JoinOptions(
	jsonv1.DefaultOptionsV1(),
	// Bad bytes would be replaced in silence.
	jsontext.AllowInvalidUTF8(false),
	// Escapes would make markup up to six times as long.
	jsontext.EscapeForHTML(false),
	jsontext.EscapeForJS(false),
)

// encode passes a pointer, or a MarshalJSON such as big.Int's would not be called.
func encode[T any](value T) ([]byte, error) { return json.Marshal(&value, wireFormat) }

func decode[T any](data []byte, into *T) error { return json.Unmarshal(data, into, wireFormat) }
