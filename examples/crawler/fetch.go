package main

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"golang.org/x/net/html"

	"github.com/heddle/heddle/retry"
)

const (
	maxPageBytes = 1 << 20
	// maxRetryAfter is how many seconds a host may ask the crawler to wait.
	maxRetryAfter = 60
)

func newClient(perHost int) *http.Client {
	return &http.Client{
		Transport: &http.Transport{MaxIdleConnsPerHost: perHost},
		// A redirect is treated as a link, so that it keeps to the limits.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
}

// fetch returns the links of page.
func fetch(ctx context.Context, client *http.Client, page *url.URL) ([]*url.URL, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, page.String(), nil)
	if err != nil {
		return nil, retry.Permanent(err)
	}
	response, err := client.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close() //nolint:errcheck // It is only read.
	if response.StatusCode >= http.StatusBadRequest {
		return nil, errorOf(response)
	}
	if target, err := response.Location(); err == nil {
		return []*url.URL{target}, nil
	}
	return linksIn(page, io.LimitReader(response.Body, maxPageBytes))
}

// errorOf tells the retry policy what a status means.
func errorOf(response *http.Response) error {
	err := errors.New(response.Status)
	if response.StatusCode < http.StatusInternalServerError && response.StatusCode != http.StatusTooManyRequests {
		return retry.Permanent(err)
	}
	if seconds, bad := strconv.Atoi(response.Header.Get("Retry-After")); bad == nil {
		return retry.After(time.Duration(min(max(0, seconds), maxRetryAfter))*time.Second, err)
	}
	return err
}

func linksIn(page *url.URL, body io.Reader) (links []*url.URL, err error) {
	document, err := html.Parse(body)
	if err != nil {
		return nil, err
	}
	for node := range document.Descendants() {
		for _, attr := range node.Attr {
			if node.Data != "a" || attr.Key != "href" {
				continue
			}
			if link, err := page.Parse(attr.Val); err == nil {
				link.Fragment = ""
				links = append(links, link)
			}
		}
	}
	return links, nil
}
