// Command unpackui copies the web UI out of a release binary of Jaeger, which
// embeds each file as a gzip stream that carries the file's name.
package main

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"log"
	"os"
	"path/filepath"
	"regexp"
)

// namedGzip begins a gzip stream whose header has a name.
const namedGzip = "\x1f\x8b\x08\x08"

// plainIcons stands in for an icon font that the UI would load from elsewhere.
const plainIcons = `.anticon-down:before{content:"▾"!important}.anticon-up:before{content:"▴"!important}` +
	`.anticon-right:before{content:"›"!important}.anticon-double-right:before{content:"»"!important}` +
	`.anticon-close:before{content:"×"!important}.anticon-copy:before{content:"⧉"!important}`

func main() {
	if len(os.Args) != 3 {
		log.Fatal("usage: unpackui BINARY DIRECTORY")
	}
	if err := unpack(os.Args[1], os.Args[2]); err != nil {
		log.Fatal(err)
	}
}

func unpack(binary, directory string) error {
	data, err := os.ReadFile(binary)
	if err != nil {
		return err
	}
	files := embedded(data)
	if files["index.html"] == nil {
		return fmt.Errorf("unpackui: %s has no web UI", binary)
	}
	folders := map[string]string{".html": ".", ".js": "static/js", ".css": "static/css", ".svg": "static/media"}
	remoteFont := regexp.MustCompile(`@font-face\{[^}]*url\(https?:[^}]*\}`)
	for name, content := range files {
		folder, wanted := folders[filepath.Ext(name)]
		if !wanted {
			continue
		}
		folder = filepath.Join(directory, folder)
		if err := os.MkdirAll(folder, 0o750); err != nil {
			return err
		}
		if err := os.WriteFile(filepath.Join(folder, name), remoteFont.ReplaceAll(content, []byte(plainIcons)), 0o600); err != nil {
			return err
		}
	}
	return nil
}

func embedded(data []byte) map[string][]byte {
	files := make(map[string][]byte)
	for {
		start := bytes.Index(data, []byte(namedGzip))
		if start < 0 {
			return files
		}
		// What fails to decode only happened to begin with the same bytes.
		if stream, err := gzip.NewReader(bytes.NewReader(data[start:])); err == nil {
			stream.Multistream(false)
			if content, err := io.ReadAll(stream); err == nil {
				files[filepath.Base(stream.Name)] = content
			}
		}
		data = data[start+len(namedGzip):]
	}
}
