.PHONY: chromium-check screenshots

test: chromium-check

# go test is silent about a skipped test. The names are those of findChromium.
chromium-check:
	@command -v chromium >/dev/null || command -v chromium-browser >/dev/null || command -v google-chrome >/dev/null || \
		echo "SKIPPED: the browser tests of adapters/execdebug, because there is no Chromium on PATH."

# Redraws the pictures of docs/debug.md.
screenshots: chromium-check
	go test ./adapters/execdebug -count=1 -run TestScreenshots -screenshots "$(CURDIR)/docs/images"
