package execnats

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strconv"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

// sequenceIn reads the server's answer to a publish.
func sequenceIn(answer *nats.Msg) (uint64, error) {
	if len(answer.Data) == 0 {
		return 0, jetstream.ErrNoStreamResponse
	}
	// A plain success ends in its sequence, and a failure has the sequence 0.
	_, digits, _ := bytes.Cut(answer.Data, []byte(`,"seq":`))
	if sequence, _ := strconv.ParseUint(string(bytes.TrimSuffix(digits, []byte("}"))), 10, 64); sequence != 0 {
		return sequence, nil
	}
	var ack struct {
		jetstream.PubAck
		Error *jetstream.APIError `json:"error"`
	}
	err := json.Unmarshal(answer.Data, &ack)
	switch {
	case ack.Error != nil:
		return 0, ack.Error
	case err != nil || ack.Stream == "":
		return 0, fmt.Errorf("%w: %.100q", jetstream.ErrInvalidJSAck, answer.Data)
	}
	return ack.Sequence, nil
}
