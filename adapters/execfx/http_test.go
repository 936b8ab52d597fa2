package execfx_test

import (
	"context"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/fx"

	"github.com/heddle/heddle/executor"
)

// The server does not depend on the executor. Only a route, added later, does.
func TestAServersLastRequestStillPosts(t *testing.T) {
	j, mux := new(journal), http.NewServeMux()
	server := httptest.NewUnstartedServer(mux)
	defer server.Close()
	arrived, stopping := make(chan struct{}), make(chan struct{})
	server.Config.RegisterOnShutdown(func() { close(stopping) })
	a := start(t, j.database(),
		fx.Invoke(func(lc fx.Lifecycle) { lc.Append(fx.StartStopHook(server.Start, server.Config.Shutdown)) }),
		fx.Invoke(func(ex *executor.Executor) {
			mux.HandleFunc("/", func(_ http.ResponseWriter, r *http.Request) {
				close(arrived)
				<-stopping
				assert.NoError(t, ex.Post(r.Context(), j.after(0, "saved")))
			})
		}))
	stopped := make(chan error)
	go func() {
		<-arrived
		stopped <- a.Stop(context.Background())
	}()
	response, err := server.Client().Get(server.URL)
	require.NoError(t, err)
	require.NoError(t, response.Body.Close())
	require.NoError(t, <-stopped)
	assert.Equal(t, []string{"saved", "database closed"}, j.all())
}
