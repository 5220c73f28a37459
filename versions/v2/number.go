package v2

import (
	"errors"
	"fmt"
	"math"
	"math/big"
	"strconv"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/function-versioned/function-versioned/internal/base/value"
)

var errOverflow = errors.New("the result does not fit in a 64-bit integer")

func compareExactly(number float64, bound int64) int {
	if math.IsNaN(number) {
		return 0 // Left as it is, for the write to refuse.
	}
	return big.NewFloat(number).Cmp(new(big.Float).SetInt64(bound))
}

func multiply(a, b int64) (int64, error) {
	product := new(big.Int).Mul(big.NewInt(a), big.NewInt(b))
	if !product.IsInt64() {
		return 0, errOverflow
	}
	return product.Int64(), nil
}

func truncate(f float64) (int64, error) {
	if f >= -(1<<63) && f < 1<<63 {
		return int64(f), nil
	}
	return 0, errOverflow
}

func nearestFloat(q resource.Quantity) float64 {
	f, _ := strconv.ParseFloat(q.AsDec().String(), 64) // Out of range it is infinite, for the write to refuse.
	return f
}

func matchInteger(v any, want int64) (bool, error) {
	number, ok := v.(float64)
	if !ok {
		return false, fmt.Errorf("the field is %s, not a number", value.TypeName(v))
	}
	return number == float64(want), nil
}
