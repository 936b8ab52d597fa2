package execnats

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"strings"
	"testing"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/heddle/heddle/executor"
	"github.com/heddle/heddle/result"
)

func sampleEnvelope(t testing.TB) []byte {
	data, err := os.ReadFile("testdata/envelope-v1.json")
	require.NoError(t, err)
	return data
}

func TestSampleEnvelopeIsWhatIsWrittenAndDocumented(t *testing.T) {
	sample := sampleEnvelope(t)
	e, err := decodeEnvelope(sample)
	require.NoError(t, err)
	written, err := json.Marshal(e)
	require.NoError(t, err)
	assert.JSONEq(t, string(sample), string(written))

	page, err := os.ReadFile("../../docs/envelope.md")
	require.NoError(t, err)
	assert.Contains(t, string(page), string(sample))
}

// FuzzEnvelope gives any bytes to everything that reads a stored message.
func FuzzEnvelope(f *testing.F) {
	f.Add(sampleEnvelope(f))
	for _, seed := range []string{
		"", "null", `{"v":1,"id":"a.b","arg":null}`, `{"v":1,"id":"a.b","arg":1,"arg":2}`, `{"v":2,"id":7}`, `{"v":1,"id":"a.*","arg":1}`,
		`{"v":1,"id":"a.b","arg":{},"priority":9,"timeout_ns":-1}`,
		`{"v":1,"id":"a.b","arg":[],"not_before":"9999-12-31T23:59:59+14:00","retry":{"attempts":2147483647,"multiplier":1e308}}`,
		`{"v":1,"id":"a.b","awaited":true,"arg":"x"}`, `{"v":1,"status":"completed","value":[1]}`,
		`{"v":1,"status":"failed","error":"panic","panic":"boom","stack":"main.f()","late":true}`,
		`{"v":1,"completed":["a.1","a.2"],"values":[1,null]}`, `{"v":1,"completed":["a.1"],"values":[]}`,
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		outcome := decodeOutcome(data)
		require.True(t, outcome.status.Final())
		require.Equal(t, outcome.status == result.Completed, outcome.err == nil)
		r := decodeReceipt(data)
		for i := range r.Completed {
			require.Equal(t, result.Completed, r.ending(i).status)
		}
		require.Equal(t, data, letterOf(&jetstream.RawStreamMsg{Data: data}).Envelope)

		if e, err := decodeEnvelope(data); err == nil {
			requireUsable(t, e)
		}
	})
}

func requireUsable(t *testing.T, e envelope) {
	subject := layout("f").ended(e.ID)
	require.True(t, server.IsValidPublishSubject(subject), subject)
	require.Equal(t, 4, strings.Count(subject, "."), subject)

	_, err := executor.ResolveOptions(e.appendOptions(nil)...)
	require.NoError(t, err)
	require.NoError(t, e.continueTrace(context.Background()).Err())

	d := delivery{envelope: e}
	require.True(t, 0 <= d.untilDue() && d.untilDue() <= maxDelay)
	if e.Retry != nil {
		for _, attempt := range []int{1, 2, 100} {
			delay, _ := e.Retry.Delay(attempt, errors.New("failed"))
			require.True(t, 0 <= delay && delay <= maxDelay, delay)
		}
	}

	written, err := json.Marshal(e)
	require.NoError(t, err)
	again, err := decodeEnvelope(written)
	require.NoError(t, err)
	rewritten, err := json.Marshal(again)
	require.NoError(t, err)
	require.Equal(t, string(written), string(rewritten))
}
