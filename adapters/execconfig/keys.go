package execconfig

import (
	"fmt"
	"time"

	"github.com/heddle/heddle/executor"
)

// executorKeys is one executor's keys. nil means that a key is not set.
type executorKeys struct {
	Workers         *workerCount         `koanf:"workers"`
	Policy          choice               `koanf:"policy"`
	Queue           choice               `koanf:"queue"`
	WaitStrategy    choice               `koanf:"wait_strategy"`
	QueueCapacity   *capacity            `koanf:"queue_capacity"`
	WhenFull        *fullAction          `koanf:"when_full"`
	DefaultTimeout  *time.Duration       `koanf:"default_timeout"`
	DrainOnShutdown *bool                `koanf:"drain_on_shutdown"`
	Stealing        *bool                `koanf:"stealing"`
	RateLimit       rateKeys             `koanf:"rate_limit"`
	KeyLimit        keyLimits            `koanf:"key_limit"`
	Keys            map[string]keyLimits `koanf:"keys"`
}

// apply puts the keys that are set, other than plugins, in config.
func (k *executorKeys) apply(config *executor.Config) error {
	if k.Workers != nil {
		config.Workers = int(*k.Workers)
	}
	if k.QueueCapacity != nil {
		config.QueueCapacity = int(*k.QueueCapacity)
	}
	if k.WhenFull != nil {
		config.WhenFull = executor.FullAction(*k.WhenFull)
	}
	if k.DefaultTimeout != nil {
		config.DefaultTimeout = *k.DefaultTimeout
	}
	if k.DrainOnShutdown != nil {
		config.CancelOnShutdown = !*k.DrainOnShutdown
	}
	if k.Stealing != nil {
		config.NoStealing = !*k.Stealing
	}
	k.applyKeyLimits(config)
	return k.applyRates(config)
}

type workerCount int

func (w *workerCount) UnmarshalText(text []byte) error {
	n, err := parseWhole(string(text), 0, executor.MaxWorkers)
	*w = workerCount(n)
	return err
}

const unbounded = "unbounded"

// capacity refuses 0, which some would read as no room and some as no limit.
type capacity int

func (c *capacity) UnmarshalText(text []byte) error {
	if fold(string(text)) == unbounded {
		*c = executor.Unbounded
		return nil
	}
	n, err := parseWhole(string(text), 1, executor.MaxQueueCapacity)
	if err != nil {
		return fmt.Errorf("%w, or unbounded", err)
	}
	*c = capacity(n)
	return nil
}

type fullAction executor.FullAction

func (a *fullAction) UnmarshalText(text []byte) error {
	switch fold(string(text)) {
	case "block":
		*a = fullAction(executor.Block)
	case "reject":
		*a = fullAction(executor.Reject)
	case "caller_runs":
		*a = fullAction(executor.CallerRuns)
	default:
		return fmt.Errorf("is %s; the choices are block, reject, caller_runs", quote(string(text)))
	}
	return nil
}
