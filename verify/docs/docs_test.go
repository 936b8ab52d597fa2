// Package docs_test checks the Markdown files against the repository.
package docs_test

import (
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var repository = os.DirFS("../..")

// files returns the text of each file with this extension, by path. It leaves
// out the directories that the go command does not compile.
func files(t *testing.T, extension string) map[string]string {
	texts := map[string]string{}
	require.NoError(t, fs.WalkDir(repository, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && slices.Contains([]string{".git", "bin", "testdata"}, entry.Name()):
			return fs.SkipDir
		case entry.IsDir() || path.Ext(name) != extension:
			return nil
		}
		text, err := fs.ReadFile(repository, name)
		texts[name] = string(text)
		return err
	}))
	require.NotEmpty(t, texts)
	return texts
}

// wholeLines drops indentation, alignment and blank lines.
func wholeLines(code string) string {
	kept := []string{""}
	for line := range strings.Lines(code) {
		if words := strings.Fields(line); len(words) > 0 {
			kept = append(kept, strings.Join(words, " "))
		}
	}
	return strings.Join(kept, "\n") + "\n"
}

func TestEverySnippetIsPartOfAFileThatCompiles(t *testing.T) {
	var sources []string
	for _, text := range files(t, ".go") {
		sources = append(sources, wholeLines(text))
	}
	block, count := regexp.MustCompile("(?ms)^ *```go\r?\n(.*?)^ *```"), 0
	for name, page := range files(t, ".md") {
		for _, match := range block.FindAllStringSubmatch(page, -1) {
			snippet := wholeLines(match[1])
			found := slices.ContainsFunc(sources, func(source string) bool { return strings.Contains(source, snippet) })
			assert.True(t, found, "%s: no Go file has\n%s", name, match[1])
			count++
		}
	}
	assert.NotZero(t, count)
}

func TestEveryLinkLeadsToAFile(t *testing.T) {
	link, count := regexp.MustCompile(`\]\(([\w./-]+)(#[\w-]*)?\)`), 0
	code := regexp.MustCompile("(?s)```.*?```|`[^`\n]*`")
	for name, page := range files(t, ".md") {
		for _, match := range link.FindAllStringSubmatch(code.ReplaceAllString(page, ""), -1) {
			_, err := fs.Stat(repository, path.Join(path.Dir(name), match[1]))
			require.NoError(t, err, "%s links to %s", name, match[1])
			count++
		}
	}
	assert.NotZero(t, count)
}
