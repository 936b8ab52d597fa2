package execdebug_test

import (
	"context"
	"encoding/json"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"time"

	"github.com/heddle/heddle/adapters/execdebug"
	"github.com/heddle/heddle/executor"
)

func Example() {
	monitor, err := execdebug.New(execdebug.WithStallThreshold(10 * time.Second))
	if err != nil {
		log.Fatal(err)
	}
	ex, err := executor.New(executor.Config{Name: "images", Observers: []executor.Observer{monitor}})
	if err != nil {
		log.Fatal(err)
	}
	if err := monitor.Watch(ex); err != nil {
		log.Fatal(err)
	}
	mux := http.NewServeMux()
	mux.Handle("/debug/heddle", monitor)

	response := httptest.NewRecorder()
	mux.ServeHTTP(response, httptest.NewRequest(http.MethodGet, "/debug/heddle?format=json", nil))
	var page struct {
		Executors []struct {
			Name   string
			Config struct{ Queue, Wait string }
		}
	}
	if err := json.NewDecoder(response.Body).Decode(&page); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%+v\n", page.Executors)
	_ = ex.Shutdown(context.Background())
	// Output: [{Name:images Config:{Queue:heap Wait:park}}]
}
