package execconfig

import (
	"encoding"
	"fmt"
	"reflect"
	"strings"
)

// Section reads a top-level section other than "executors" into the struct
// that into points to, as strictly as executors are read. A key that is absent
// or empty leaves its field as it was, so fill in the defaults first.
// HEDDLE_<SECTION>_<KEY> variables go over the file.
//
// A field is a key if it has a tag such as `koanf:"ack_wait"`. Its type may be
// a string, bool, number, time.Duration or encoding.TextUnmarshaler, or a
// struct, pointer, slice or string-keyed map of those. A slice may also be
// written as text with commas. If a struct has a method Validate() error, it is
// called once the struct is filled.
func (s *Source) Section[T any](name string, into *T) error {
	if err := s.check(); err != nil {
		return err
	}
	target := reflect.ValueOf(into)
	if target.Elem().Kind() != reflect.Struct {
		return fmt.Errorf("execconfig: section %s: into is %T; it must point to a struct", name, into)
	}
	r := s.newReader()
	section := r.section(name)
	r.decode(section, target.Elem())
	for _, unasked := range r.unasked() {
		if strings.HasPrefix(unasked, section.variable+"_") {
			r.refuseVariable(unasked, section.variable)
		}
	}
	return r.err()
}

// selfDecoder is a field with a syntax of its own.
type selfDecoder interface{ decodeFrom(*reader, value) }

func (r *reader) decode(v value, target reflect.Value) {
	switch custom := target.Addr().Interface().(type) {
	case selfDecoder:
		custom.decodeFrom(r, v)
		return
	case encoding.TextUnmarshaler:
		r.decodeText(v, func(text string) error { return custom.UnmarshalText([]byte(text)) })
		return
	}
	switch target.Kind() {
	case reflect.Struct:
		r.decodeStruct(v, target)
	case reflect.Pointer:
		r.decodePointer(v, target)
	case reflect.Slice:
		r.decodeSlice(r.override(v), target)
	case reflect.Map:
		r.decodeMap(v, target)
	default:
		r.decodeText(v, func(text string) error { return setScalar(target, text) })
	}
}

func (r *reader) decodeText(v value, set func(text string) error) {
	switch v = r.override(v); v.kind {
	case empty:
	case scalar:
		if err := set(v.text); err != nil {
			r.fail(v, "%w", err)
		}
	default:
		r.fail(v, "is %s; it must be a single value", v.describe())
	}
}

// keysOf returns the keys of a struct type, and the field of each.
func keysOf(t reflect.Type) (keys []string, fields []int) {
	for i := range t.NumField() {
		if key, _, _ := strings.Cut(t.Field(i).Tag.Get("koanf"), ","); key != "" && key != "-" && t.Field(i).IsExported() {
			keys, fields = append(keys, key), append(fields, i)
		}
	}
	return keys, fields
}

// decodeStruct also allows the keys in others, which the caller reads.
func (r *reader) decodeStruct(v value, target reflect.Value, others ...string) {
	before := len(r.errs)
	keys, fields := keysOf(target.Type())
	found := r.known(v, "key", append(others, keys...))
	for i, key := range keys {
		r.decode(v.under(key, found[fold(key)]), target.Field(fields[i]))
	}
	if checked, ok := target.Addr().Interface().(interface{ Validate() error }); ok && len(r.errs) == before {
		if err := checked.Validate(); err != nil {
			r.fail(v, "%w", err)
		}
	}
}

// decodePointer leaves a nil pointer nil unless something sets its value.
func (r *reader) decodePointer(v value, target reflect.Value) {
	isGroup := target.Type().Elem().Kind() == reflect.Struct
	if r.override(v).kind == empty && (!isGroup || !r.hasVariablesUnder(v)) {
		return
	}
	// What target points to is a default, which others may share.
	fresh := reflect.New(target.Type().Elem())
	if !target.IsNil() {
		fresh.Elem().Set(target.Elem())
	}
	r.decode(v, fresh.Elem())
	target.Set(fresh)
}

func (r *reader) hasVariablesUnder(v value) bool {
	for name := range r.source.variables {
		if strings.HasPrefix(name, v.variable+"_") {
			return true
		}
	}
	return false
}

func (r *reader) decodeSlice(v value, target reflect.Value) {
	items := v.items
	switch v.kind {
	case empty:
		return
	case scalar:
		for text := range strings.SplitSeq(v.text, ",") {
			items = append(items, textNode(strings.TrimSpace(text), v.line))
		}
	case mapping:
		r.fail(v, "is %s; it must be a list", v.describe())
	case list:
	}
	fresh := reflect.MakeSlice(target.Type(), len(items), len(items))
	for i, item := range items {
		r.decode(value{node: item, path: fmt.Sprintf("%s[%d]", v.path, i), setBy: v.setBy}, fresh.Index(i))
	}
	target.Set(fresh)
}

// decodeMap keeps the letter case of keys, which are data and not names. For
// that reason no variable reaches them.
func (r *reader) decodeMap(v value, target reflect.Value) {
	if v.kind == empty {
		return
	}
	if target.Type().Key().Kind() != reflect.String {
		r.fail(v, "a %s cannot be read; its keys must be strings", target.Type())
		return
	}
	fresh := reflect.MakeMap(target.Type())
	for _, e := range r.entries(v, func(key string) string { return key }) {
		item := reflect.New(target.Type().Elem()).Elem()
		r.decode(value{node: e.value, path: v.path + "." + quote(e.key)}, item)
		fresh.SetMapIndex(reflect.ValueOf(e.key).Convert(target.Type().Key()), item)
	}
	target.Set(fresh)
}
