package execnats

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"net/url"
	"strconv"
	"strings"

	"github.com/heddle/heddle/executor"
)

// layout is a fleet's name as a token. It names the four streams and their
// subjects, which docs/envelope.md describes:
//
//	tasks     task.KIND.PRIORITY.KEY     unfinished tasks; an ack removes one
//	outcomes  out.ended.ID               how one task ended; the first one wins
//	          out.done.BUCKET            IDs of posted tasks that succeeded at once
//	          out.results.ORIGIN.BUCKET  the same for awaited ones, with results
//	attempts  attempt.ID.SEQUENCE        a task that a worker put back
//	dead      dead.KIND.PRIORITY.KEY     dead letters
//
// Users' text enters a subject only through token or keyToken.
type layout string

const (
	maxNameBytes = 64
	// noKey stands for the idempotency key of a task that has none.
	noKey = "-"
	// keyedOrigin begins the ID of a task with an idempotency key. Any other ID
	// begins with the random origin of the Fleet that sent it.
	keyedOrigin = "key"
	// bucketSize is how many consecutive tasks share a subject for receipts. It
	// bounds both a receipt and the search for one.
	bucketSize = 128
)

func (l layout) tasks() string    { return string(l) + "_TASKS" }
func (l layout) outcomes() string { return string(l) + "_OUTCOMES" }
func (l layout) attempts() string { return string(l) + "_ATTEMPTS" }
func (l layout) dead() string     { return string(l) + "_DEAD" }

func (l layout) subject(rest string) string { return string(l) + "." + rest }

func (l layout) task(kind, priority, key string) string {
	return string(l) + ".task." + kind + "." + priority + "." + key
}

func (l layout) ended(id string) string { return string(l) + ".out.ended." + id }

func (l layout) receipt(s shelf) string {
	bucket := strconv.FormatUint(s.bucket, 10)
	if s.origin == "" {
		return l.subject("out.done." + bucket)
	}
	return l.subject("out.results." + s.origin + "." + bucket)
}

// endings matches the outcomes and the results of an origin's tasks.
func (l layout) endings(origin string) string { return l.subject("out.*." + origin + ".*") }

func (l layout) attempt(id string, sequence uint64) string {
	return l.subject("attempt." + id + "." + strconv.FormatUint(sequence, 10))
}

// cancel carries a task's sequence to the workers. No stream stores it.
func (l layout) cancel() string { return l.subject("cancel") }

func consumerName(kind string, priority executor.Priority) string {
	return kind + "~" + priority.String()
}

// route is the part of a task's or a dead letter's subject that both share.
type route struct{ kind, priority, key string }

func routeOf(subject string) route {
	var tokens [5]string
	for i := range tokens {
		tokens[i], subject, _ = strings.Cut(subject, ".")
	}
	return route{kind: tokens[2], priority: tokens[3], key: tokens[4]}
}

func (l layout) letter(r route) string {
	return l.subject("dead." + r.kind + "." + r.priority + "." + r.key)
}

// token escapes a name for a subject. Capitals are escaped too, because the
// server makes directories of these names, and a file system may ignore case.
func token(name string) string {
	var b strings.Builder
	for _, c := range []byte(name) {
		if isPlain(rune(c)) {
			b.WriteByte(c)
		} else {
			fmt.Fprintf(&b, "_%02x", c)
		}
	}
	return b.String()
}

func isPlain(c rune) bool { return 'a' <= c && c <= 'z' || '0' <= c && c <= '9' || c == '-' }

// nameOf undoes token. It returns "" for what token cannot have made.
func nameOf(token string) string {
	name, _ := url.PathUnescape(strings.ReplaceAll(token, "_", "%"))
	return name
}

func keyToken(kind, key string) string {
	sum := sha256.Sum256([]byte(kind + "." + key))
	return hex.EncodeToString(sum[:16])
}

func originOf(id string) string {
	origin, _, _ := strings.Cut(id, ".")
	return origin
}

// validID reports whether id, which comes from the wire, is two plain tokens.
func validID(id string) bool {
	origin, rest, _ := strings.Cut(id, ".")
	plain := func(s string) bool {
		return s != "" && len(s) <= maxNameBytes && !strings.ContainsFunc(s, func(r rune) bool { return !isPlain(r) })
	}
	return plain(origin) && plain(rest)
}
