// Package loopback picks ports for servers that tests start as processes.
package loopback

import (
	"fmt"
	"net"
	"os"
	"sync/atomic"
	"testing"
)

// Band is ports from below the range that the system hands out, so no other
// socket is given one while its server is down or not yet up. Packages are
// tested at the same time, and each needs a band of its own.
type Band struct {
	First, Size int
	tried       atomic.Int32
}

// Free returns n ports that nobody listens on.
func (b *Band) Free(t *testing.T, n int) (ports []int) {
	for tries := 0; len(ports) < n; tries++ {
		if tries == 100 {
			t.Fatal("no port is free")
		}
		port := b.First + (100*os.Getpid()+int(b.tried.Add(1)))%b.Size
		if listener, err := net.Listen("tcp", fmt.Sprint("127.0.0.1:", port)); err == nil && listener.Close() == nil {
			ports = append(ports, port)
		}
	}
	return ports
}
