package natsfx_test

import (
	"context"
	"fmt"
	"os"
	"strings"

	"go.uber.org/fx"

	"github.com/heddle/heddle/adapters/execfx"
	"github.com/heddle/heddle/adapters/execnats"
	"github.com/heddle/heddle/adapters/execnats/natsfx"
)

var Shout = execnats.NewKind[string, string]("shout")

func NewShoutHandler() execnats.Handler {
	return Shout.Handler(func(_ context.Context, text string) (string, error) { return strings.ToUpper(text), nil })
}

func Example() {
	dir, err := os.MkdirTemp("", "fleet")
	check(err)
	check(os.Setenv("HEDDLE_NATS_DATA_DIR", dir))
	defer func() { check(os.Unsetenv("HEDDLE_NATS_DATA_DIR")); check(os.RemoveAll(dir)) }()

	var fleet *execnats.Fleet
	app := fx.New(
		execfx.Module,
		natsfx.Module,
		natsfx.Handler(NewShoutHandler),
		fx.Populate(&fleet),
	)
	ctx := context.Background()
	check(app.Start(ctx))
	fmt.Println(Shout.Submit(ctx, fleet, "hello").Get(ctx))
	check(app.Stop(ctx))
	// Output: HELLO <nil>
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}
