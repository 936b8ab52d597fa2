package execconfig_test

import (
	"context"
	"fmt"
	"log"
	"time"

	"github.com/knadh/koanf/v2"

	"github.com/heddle/heddle/adapters/execconfig"
	"github.com/heddle/heddle/executor"
	"github.com/heddle/heddle/queue"
)

func Example() {
	source, err := execconfig.Load("testdata/heddle.yaml")
	if err != nil {
		log.Fatal(err)
	}
	configs, err := source.Executors(execconfig.Schema{
		Executors: []executor.Config{{Name: "default"}, {Name: "io", Workers: 64}},
	})
	if err != nil {
		log.Fatal(err)
	}
	ex, err := executor.New(configs["io"])
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(ex.Workers(), ex.Shutdown(context.Background()))
	// Output: 256 <nil>
}

func ExampleSource_Watch() {
	source, err := execconfig.Load("testdata/heddle.yaml")
	if err != nil {
		log.Fatal(err)
	}
	var schema execconfig.Schema
	configs, err := source.Executors(schema)
	if err != nil {
		log.Fatal(err)
	}
	ex, err := executor.New(configs["io"])
	if err != nil {
		log.Fatal(err)
	}
	stop, err := source.Watch(schema, []*executor.Executor{ex}, func(r execconfig.Reload) {
		log.Println("applied:", r.Applied, "need a restart:", r.NeedRestart, "error:", r.Err)
	})
	if err != nil {
		log.Fatal(err)
	}
	stop()
	fmt.Println(ex.Shutdown(context.Background()))
	// Output: <nil>
}

func ExampleQueue() {
	type Settings struct {
		Newest bool `koanf:"newest"`
	}
	arrival := execconfig.Queue("arrival", func(s Settings) (queue.Factory, error) {
		if s.Newest {
			return queue.LIFO(), nil
		}
		return queue.FIFO(), nil
	})
	schema := execconfig.Schema{Plugins: append(execconfig.Builtins(), arrival)}

	source, err := execconfig.Parse("app.yaml", []byte("executors: {default: {queue: {name: arrival, newest: true}}}"))
	if err != nil {
		log.Fatal(err)
	}
	configs, err := source.Executors(schema)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(configs["default"].Queue())
	// Output: lifo
}

func ExampleFromKoanf() {
	k := koanf.New(".")
	if err := k.Set("heddle.executors.default.when_full", "drop"); err != nil {
		log.Fatal(err)
	}
	source, err := execconfig.FromKoanf("app config", k.Cut("heddle"))
	if err != nil {
		log.Fatal(err)
	}
	_, err = source.Executors(execconfig.Schema{})
	fmt.Println(err)
	// Output: execconfig: app config: executors.default.when_full: is "drop"; the choices are block, reject, caller_runs
}

func ExampleSource_Section() {
	source, err := execconfig.Parse("app.yaml", []byte("mail: {timeout: 5s}"))
	if err != nil {
		log.Fatal(err)
	}
	type Mail struct {
		Host    string        `koanf:"host"`
		Timeout time.Duration `koanf:"timeout"`
	}
	mail := Mail{Host: "localhost", Timeout: time.Minute}
	err = source.Section("mail", &mail)
	fmt.Println(mail, err)
	// Output: {localhost 5s} <nil>
}
