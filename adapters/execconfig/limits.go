package execconfig

import (
	"cmp"

	"github.com/heddle/heddle/executor"
)

// keyLimits is the limits of the tasks that share a key. 0 means not set.
type keyLimits struct {
	Running capacity `koanf:"running"`
	Queued  capacity `koanf:"queued"`
}

// applyKeyLimits takes each limit from the key's own entry, else from
// key_limit, else from the code.
func (k *executorKeys) applyKeyLimits(config *executor.Config) {
	general, byKey, inCode := k.KeyLimit, k.Keys, config.KeyLimit
	if general == (keyLimits{}) && len(byKey) == 0 {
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
