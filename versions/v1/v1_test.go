package v1_test

import (
	"testing"
	"time"

	"github.com/function-versioned/function-versioned/internal/testutil/versiontest"
	v1 "github.com/function-versioned/function-versioned/versions/v1"
)

func TestRecordedAnswers(t *testing.T) {
	versiontest.CheckRecorded(t, v1.New(time.Minute))
}
