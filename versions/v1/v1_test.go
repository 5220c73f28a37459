package v1_test

import (
	"testing"
	"time"

	"github.com/function-versioned/function-versioned/internal/specimen"
	v1 "github.com/function-versioned/function-versioned/versions/v1"
)

func TestRecordedAnswers(t *testing.T) {
	specimen.CheckRecorded(t, v1.New(time.Minute))
}
