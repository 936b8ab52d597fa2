package execconfig

import (
	"fmt"
	"math"
	"reflect"
	"strconv"
	"strings"
	"time"
)

func setScalar(target reflect.Value, text string) error {
	switch {
	case target.Kind() == reflect.String:
		target.SetString(text)
	case target.Kind() == reflect.Bool:
		on, err := parseBool(text)
		target.SetBool(on)
		return err
	case target.Type() == reflect.TypeFor[time.Duration]():
		d, err := parseDuration(text)
		target.SetInt(int64(d))
		return err
	case target.CanInt():
		most := int64(math.MaxInt64) >> (64 - target.Type().Bits())
		n, err := parseWhole(text, -most-1, most)
		target.SetInt(n)
		return err
	case target.CanUint():
		most := uint64(math.MaxUint64) >> (64 - target.Type().Bits())
		n, err := parseWhole(text, 0, int64(min(most, math.MaxInt64)))
		target.SetUint(uint64(max(n, 0)))
		return err
	case target.CanFloat():
		x, err := strconv.ParseFloat(strings.TrimSpace(text), target.Type().Bits())
		if err != nil || math.IsNaN(x) || math.IsInf(x, 0) {
			return fmt.Errorf("is %s; it must be a number, such as 2.5", quote(text))
		}
		target.SetFloat(x)
	default:
		return fmt.Errorf("a field of type %s cannot be read", target.Type())
	}
	return nil
}

func parseBool(text string) (bool, error) {
	switch fold(text) {
	case "true", "yes", "on", "1":
		return true, nil
	case "false", "no", "off", "0":
		return false, nil
	}
	return false, fmt.Errorf("is %s; it must be true or false", quote(text))
}

func parseDuration(text string) (time.Duration, error) {
	d, err := time.ParseDuration(fold(text))
	if err != nil || d < 0 {
		return 0, fmt.Errorf("is %s; it must be a duration of 0s or more, with a unit (ns, us, ms, s, m, h), such as 30s", quote(text))
	}
	return d, nil
}

// parseWhole accepts 8.0, which some JSON writers give, but not 8.000, which
// may mean eight thousand.
func parseWhole(text string, least, most int64) (int64, error) {
	n, err := strconv.ParseInt(strings.TrimSuffix(strings.TrimSpace(text), ".0"), 10, 64)
	if err != nil || n < least || n > most {
		return 0, fmt.Errorf("is %s; it must be a whole number from %d to %d", quote(text), least, most)
	}
	return n, nil
}
