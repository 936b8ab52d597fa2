package execconfig

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"

	"github.com/heddle/heddle/executor"
	"github.com/heddle/heddle/ratelimit"
)

// keyLimits is the limits of the tasks that share a key. 0 means not set.
type keyLimits struct {
	Running   capacity `koanf:"running"`
	Queued    capacity `koanf:"queued"`
	RateLimit rateKeys `koanf:"rate_limit"`
}

// applyKeyLimits takes each limit from the key's own entry, else from
// key_limit, else from the code.
func (k *executorKeys) applyKeyLimits(config *executor.Config) {
	general, byKey, inCode := k.KeyLimit, k.Keys, config.KeyLimit
	if general.Running == 0 && general.Queued == 0 && len(byKey) == 0 {
		return
	}
	config.KeyLimit = func(key string) (running, queued int) {
		if inCode != nil {
			running, queued = inCode(key)
		}
		own := byKey[key]
		return cmp.Or(int(own.Running), int(general.Running), running), cmp.Or(int(own.Queued), int(general.Queued), queued)
	}
}

// rateKeys is a token bucket. It is set if PerSecond is.
type rateKeys struct {
	PerSecond *rate `koanf:"per_second"`
	Burst     burst `koanf:"burst"`
}

func (r *rateKeys) Validate() error {
	if r.PerSecond == nil && r.Burst != 0 {
		return errors.New("has a burst and no rate; set per_second too")
	}
	return r.limit().Validate()
}

func (r *rateKeys) limit() ratelimit.Limit {
	if r.PerSecond == nil || *r.PerSecond == 0 {
		return ratelimit.Limit{}
	}
	return ratelimit.Limit{PerSecond: float64(*r.PerSecond), Burst: int(r.Burst)}
}

// rate is 0 for no limit. The number 0 is refused: it reads as "never".
type rate float64

func (r *rate) UnmarshalText(text []byte) error {
	if fold(string(text)) == unbounded {
		*r = 0
		return nil
	}
	if setScalar(reflect.ValueOf(r).Elem(), string(text)) != nil || *r <= 0 {
		return fmt.Errorf("is %s; it must be a number above 0, such as 0.5, or unbounded", quote(string(text)))
	}
	return nil
}

type burst int

func (b *burst) UnmarshalText(text []byte) error {
	n, err := parseWhole(string(text), 1, executor.MaxQueueCapacity)
	*b = burst(n)
	return err
}

// applyRates installs a limiter only if a rate is set, since one slows every task.
func (k *executorKeys) applyRates(config *executor.Config) error {
	general, byKey := k.KeyLimit.RateLimit, make(map[string]ratelimit.Limit)
	for key, limits := range k.Keys {
		if limits.RateLimit.PerSecond != nil {
			byKey[key] = limits.RateLimit.limit()
		}
	}
	rates := ratelimit.Config{Total: k.RateLimit.limit()}
	if fallback := general.limit(); fallback.PerSecond > 0 || len(byKey) > 0 {
		rates.PerKey = func(key string) ratelimit.Limit {
			if own, ok := byKey[key]; ok {
				return own
			}
			return fallback
		}
	}
	if rates.Total.PerSecond == 0 && rates.PerKey == nil {
		return nil
	}
	if config.RateLimit != nil {
		return errors.New("has a rate_limit, and the program sets a limiter of its own; remove one")
	}
	limiter, err := ratelimit.New(rates)
	config.RateLimit = limiter
	return err
}
