.PHONY: chromium-check debug-screenshot

test: chromium-check

# go test is silent about a skipped test. The names are those of findChromium.
chromium-check:
	@command -v chromium >/dev/null || command -v chromium-browser >/dev/null || command -v google-chrome >/dev/null || \
		echo "SKIPPED: the browser tests of adapters/execdebug, because there is no Chromium on PATH."

# Redraws the picture of docs/debug.md.
debug-screenshot: chromium-check
	go test ./adapters/execdebug -count=1 -run TestScreenshot -screenshot "$(CURDIR)/docs/images/debug.png"
