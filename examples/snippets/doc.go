// Package snippets has only tests: the code that docs/keys.md and docs/live.md
// quote.
package snippets
