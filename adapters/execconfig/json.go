package execconfig

import (
	"bytes"
	"encoding/json"
	"regexp"
	"strconv"
)

var jsonString = regexp.MustCompile(`"(?:[^"\\]|\\.)*"`)

// respellJSON writes the strings of a JSON text with escapes that the YAML
// parser knows, and keeps the lines. That parser refuses surrogate pairs,
// which JSON writers commonly give. Other text is returned as it is.
func respellJSON(data []byte) []byte {
	if !json.Valid(bytes.TrimPrefix(data, []byte("\ufeff"))) {
		return data
	}
	return jsonString.ReplaceAllFunc(data, func(quoted []byte) []byte {
		var text string
		_ = json.Unmarshal(quoted, &text) // the whole is valid
		return strconv.AppendQuote(nil, text)
	})
}
