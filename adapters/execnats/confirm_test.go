package execnats

import (
	"testing"

	"github.com/nats-io/nats.go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestOnlyTheServersConfirmationCountsAsStored(t *testing.T) {
	for _, answer := range []string{
		`{"stream":"s","seq":7}`, `{"stream":"s","domain":"d","seq":7}`, `{"stream":"s","seq":7,"duplicate": true}`,
	} {
		sequence, err := sequenceIn(&nats.Msg{Data: []byte(answer)})
		require.NoError(t, err)
		assert.EqualValues(t, 7, sequence)
	}
	for answer, want := range map[string]string{
		``:   "no response",
		`{}`: "invalid",
		`OK`: "invalid",
		`{"error":{"code":400,"err_code":10071,"description":"wrong last sequence: 7"},"stream":"s","seq":0}`: "wrong last",
	} {
		_, err := sequenceIn(&nats.Msg{Data: []byte(answer)})
		require.ErrorContains(t, err, want)
	}
}
