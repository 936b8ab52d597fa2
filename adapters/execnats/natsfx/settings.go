package natsfx

import (
	"time"

	"github.com/heddle/heddle/adapters/execnats"
)

// Settings is the "nats" section of a config file. But for Executor, its fields
// are those of execnats.Config. Without fx, execconfig.Source.Section reads it.
type Settings struct {
	// Executor names the executor that runs the handlers. "" means the default.
	Executor string `koanf:"executor"`

	Name            string        `koanf:"name"`
	URL             string        `koanf:"url"`
	DataDir         string        `koanf:"data_dir"`
	CredentialsFile string        `koanf:"credentials_file"`
	CAFile          string        `koanf:"ca_file"`
	CertFile        string        `koanf:"cert_file"`
	KeyFile         string        `koanf:"key_file"`
	Replicas        int           `koanf:"replicas"`
	MaxTasks        int64         `koanf:"max_tasks"`
	MaxBytes        int64         `koanf:"max_bytes"`
	ResultTTL       time.Duration `koanf:"result_ttl"`
	AckWait         time.Duration `koanf:"ack_wait"`
}

// Config returns what execnats.Open takes.
func (s Settings) Config() execnats.Config {
	return execnats.Config{
		Name: s.Name, URL: s.URL, DataDir: s.DataDir,
		CredentialsFile: s.CredentialsFile, CAFile: s.CAFile, CertFile: s.CertFile, KeyFile: s.KeyFile,
		Replicas: s.Replicas, MaxTasks: s.MaxTasks, MaxBytes: s.MaxBytes, ResultTTL: s.ResultTTL, AckWait: s.AckWait,
	}
}

// Validate names each bad value.
func (s Settings) Validate() error { return s.Config().Validate() }
