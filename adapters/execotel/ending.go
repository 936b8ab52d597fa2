package execotel

import (
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	semconv "go.opentelemetry.io/otel/semconv/v1.45.0"
	"go.opentelemetry.io/otel/trace"

	"github.com/heddle/heddle/executor"
	"github.com/heddle/heddle/result"
)

// end ends the span of a task, an attempt or a scope, with its error.
func end(span trace.Span, info *executor.Info) {
	defer span.End() // The error's methods are a user's code, and may panic.
	switch {
	case info.Err == nil:
	case info.Status == result.Cancelled, info.Status == result.TimedOut && errors.Is(info.Err, result.ErrLate):
		span.SetAttributes(causeKey.String(message(info.Err)))
	default:
		recordError(span, info.Err)
	}
}

// recordError does not use Span.RecordError, whose stack would be the
// observer's and whose message may be invalid text.
func recordError(span trace.Span, err error) {
	text := message(err)
	span.SetStatus(codes.Error, text)
	attrs := []attribute.KeyValue{semconv.ExceptionType(fmt.Sprintf("%T", err)), semconv.ExceptionMessage(text)}
	if stack := stackOf(err); stack != "" {
		attrs = append(attrs, semconv.ExceptionStacktrace(validText(stack)))
	}
	span.AddEvent(semconv.ExceptionEventName, trace.WithAttributes(attrs...))
}

// stackOf returns the stack of a panic, or the long form of an error that has
// one. That is where the libraries that record stacks in errors print them.
func stackOf(err error) string {
	if panicked, ok := errors.AsType[*result.PanicError](err); ok {
		return string(panicked.Stack)
	}
	if detailed, ok := errors.AsType[formattedError](err); ok {
		return fmt.Sprintf("%+v", detailed)
	}
	return ""
}

type formattedError interface {
	error
	fmt.Formatter
}

// message goes through fmt, which survives a nil pointer in an error.
func message(err error) string { return validText(fmt.Sprint(err)) }

// validText replaces invalid UTF-8, for which OTLP drops a whole batch.
func validText(text string) string {
	if utf8.ValidString(text) {
		return text
	}
	return strings.ToValidUTF8(text, string(utf8.RuneError))
}
