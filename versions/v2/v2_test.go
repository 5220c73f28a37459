package v2_test

import (
	"testing"
	"time"

	"github.com/function-versioned/function-versioned/internal/testutil/versiontest"
	v2 "github.com/function-versioned/function-versioned/versions/v2"
)

func TestCases(t *testing.T) {
	versiontest.CheckCases(t, v2.New(time.Minute))
}
