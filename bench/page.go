package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
)

const (
	pageFile  = "performance.md"
	chartFile = "images/performance.svg"
)

// publish rewrites the marked sections of the page in dir, and its chart.
func publish(dir string, p plan, measured map[string][]outcome) error {
	docs, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer func() { _ = docs.Close() }()
	old, err := docs.ReadFile(pageFile)
	if err != nil {
		return err
	}

	where := machine(p)
	sections := map[string]string{
		"chart":    fmt.Sprintf("%s\n\n![The ratio of each row beside its target](%s)\n", where, chartFile),
		"plain Go": plainWins(measured),
	}
	for name, outcomes := range measured {
		sections[name] = fmt.Sprintf("%s\n<details><summary>Every contender</summary>\n\n%s\n</details>\n", summary(outcomes), details(outcomes...))
	}
	page := string(old)
	for name, text := range sections {
		if page, err = replaceSection(page, name, text); err != nil {
			return err
		}
	}
	const readable fs.FileMode = 0o644
	return errors.Join(
		docs.MkdirAll(filepath.Dir(chartFile), readable|0o111),
		docs.WriteFile(chartFile, []byte(chart(measured[targetSuite], where)), readable),
		docs.WriteFile(pageFile, []byte(page), readable),
	)
}

func replaceSection(page, name, text string) (string, error) {
	begin, end := "<!-- begin "+name+" -->\n", "<!-- end "+name+" -->"
	head, rest, _ := strings.Cut(page, begin)
	_, tail, ok := strings.Cut(rest, end)
	if !ok {
		return "", fmt.Errorf("%s lacks the markers %s and %s", pageFile, strings.TrimSpace(begin), end)
	}
	return head + begin + text + "\n" + end + tail, nil
}

// plainWins lists the outcomes in which plain Go took less time than Heddle.
func plainWins(measured map[string][]outcome) string {
	t := table{{"suite", "row", "context", "plain Go", "its ns", "Heddle ns", "faster by"}}
	for _, s := range suites() {
		for _, o := range measured[s.name] {
			heddle, _ := o.best(ours)
			if rival, ok := o.best(plain); ok && rival.ns < heddle.ns {
				t = append(t, []string{
					s.name, o.row.name, o.context, label(rival.name, rival.setting),
					nanos(rival.ns), nanos(heddle.ns), times(heddle.ns / rival.ns),
				})
			}
		}
	}
	if len(t) == 1 {
		return "Plain Go won no row of this run.\n"
	}
	return t.String()
}

// machine describes the run. Only Linux names the processor.
func machine(p plan) string {
	processor := runtime.GOARCH
	if info, err := os.ReadFile("/proc/cpuinfo"); err == nil {
		if model := regexp.MustCompile(`model name\s*: (.*)`).FindSubmatch(info); model != nil {
			processor = string(model[1])
		}
	}
	return fmt.Sprintf("%s, GOMAXPROCS %d, %s %s/%s, medians of %d, scale %g.",
		processor, cores(), runtime.Version(), runtime.GOOS, runtime.GOARCH, p.rounds, p.scale)
}
