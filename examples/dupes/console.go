package main

import (
	"bufio"
	"fmt"
	"os"
	"strconv"
	"strings"
	"sync"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"

	"github.com/heddle/heddle/executor"
)

// console is all that dupes prints. The bar shows only on a terminal.
type console struct {
	mu         sync.Mutex
	bar        *progressbar.ProgressBar
	unreadable int
}

func newConsole() *console { return &console{bar: newBar("listing", -1)} }

func newBar(label string, total int) *progressbar.ProgressBar {
	return progressbar.NewOptions(total,
		progressbar.OptionSetVisibility(term.IsTerminal(int(os.Stderr.Fd()))),
		progressbar.OptionSetWriter(os.Stderr),
		progressbar.OptionSetDescription(label),
		progressbar.OptionShowCount(),
		progressbar.OptionSetWidth(30),
		progressbar.OptionSetSpinnerChangeInterval(0), // no goroutine that draws
		progressbar.OptionThrottle(50*time.Millisecond),
	)
}

func (c *console) listed(files int) { c.hashed(files, -1) }

func (c *console) beginHashing(files int) {
	c.endProgress()
	c.bar = newBar("hashing", max(files, 1))
	_ = c.bar.RenderBlank() // a bar that cannot be drawn is no reason to stop
}

func (c *console) hashed(done, _ int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	_ = c.bar.Set(done)
}

func (c *console) endProgress() { _ = c.bar.Clear() }

// warn reports something unreadable, unless err is nil.
func (c *console) warn(err error) {
	if err == nil {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.unreadable++
	_ = c.bar.Clear()
	fmt.Fprintln(os.Stderr, "dupes:", printable(err.Error()))
}

func (c *console) unreadableError() error {
	if c.unreadable == 0 {
		return nil
	}
	return fmt.Errorf("files or directories that could not be read: %d", c.unreadable)
}

func (*console) printGroups(groups []group) error {
	out := bufio.NewWriter(os.Stdout)
	var copies, bytes int64
	for _, g := range groups {
		for _, path := range g.paths {
			_, _ = fmt.Fprintf(out, "%x  %s\n", g.sum, printable(path)) // Flush has the error
		}
		_ = out.WriteByte('\n')
		copies += int64(len(g.paths) - 1)
		bytes += int64(len(g.paths)-1) * g.size
	}
	if err := out.Flush(); err != nil {
		return err
	}
	fmt.Fprintf(os.Stderr, "groups: %d, spare copies: %d, spare bytes: %d\n", len(groups), copies, bytes)
	return nil
}

func (*console) printStats(s executor.Stats) {
	fmt.Fprintf(os.Stderr, "workers: %d, tasks: %d, completed: %d, failed: %d, cancelled: %d, steals: %d\n",
		s.Workers, s.Submitted, s.Completed, s.Failed, s.Cancelled, s.Steals)
}

// printable quotes text that would break a line or steer the terminal.
func printable(text string) string {
	if !utf8.ValidString(text) || strings.HasPrefix(text, `"`) || strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsGraphic(r) }) {
		return strconv.Quote(text)
	}
	return text
}
