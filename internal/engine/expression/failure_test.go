package expression_test

import (
	"testing"

	"github.com/function-versioned/function-versioned/internal/base/limit"
	"github.com/function-versioned/function-versioned/internal/engine/expression"
)

func TestAFailureNamesTheOperatorTheTypesAndTheColumn(t *testing.T) {
	xr := map[string]any{"cores": 2.0, "name": "shop", "mixed": []any{1.0, "secret", 2.0}}
	for source, want := range map[string]string{
		"xr.cores * 1.5": "no such overload, in int * double (line 1, column 10 of the expression): " +
			"a whole number is an int, so convert it with double()",
		"1 +\n  xr.cores / 0":      "division by zero, in int / int (line 2, column 12 of the expression)",
		"xr.mixed.map(x, x - 1)":   "no such overload, in string - int (line 1, column 19 of the expression)",
		"xr.cores.startsWith('a')": "no such overload, in int.startsWith(string) (line 1, column 20 of the expression)",
		"int(xr.name)":             "type conversion error from 'string' to 'int', in int(string) (line 1, column 4 of the expression)",
		"xr.name && xr.cores == 2": "no such overload, in && (line 1, column 9 of the expression)",
	} {
		program, err := expression.NewLanguage(expression.Rules{}).Compile(source, expression.Anything)
		if err != nil {
			t.Fatal(err)
		}
		_, err = expression.NewSession(t.Context(), map[string]any{expression.XR: xr}, new(limit.Budget)).Evaluate(program, expression.Scope{})
		if err == nil || err.Error() != "the expression failed: "+want {
			t.Errorf("%s: got %v, want %s", source, err, want)
		}
	}
}
