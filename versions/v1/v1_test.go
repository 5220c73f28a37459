package v1_test

import (
	"testing"
	"time"

	"github.com/function-versioned/function-versioned/internal/testutil/versiontest"
	v1 "github.com/function-versioned/function-versioned/versions/v1"
)

func TestCases(t *testing.T) {
	versiontest.CheckCases(t, v1.New(time.Minute))
}
