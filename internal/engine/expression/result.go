package expression

import (
	"errors"
	"fmt"

	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
	"cel.dev/cel-go/common/types/traits"

	"github.com/function-versioned/function-versioned/internal/base/limit"
	"github.com/function-versioned/function-versioned/internal/base/value"
)

func toJSON(v ref.Val, room *limit.Budget) (any, error) {
	if err := room.Spend(value.NodeSize + len(text(v))); err != nil {
		return nil, err
	}
	switch v := v.(type) {
	case types.Null:
		return nil, nil
	case types.Bool, types.Int, types.Double, types.String:
		return v.Value(), nil
	case types.Uint:
		return float64(v), nil
	case types.Timestamp, types.Duration:
		return v.ConvertToType(types.StringType).Value(), nil
	case types.Bytes:
		return nil, errors.New("the expression gives bytes: use string() or base64.encode()")
	case *types.Optional:
		if !v.HasValue() {
			return nil, &MissingError{cause: errors.New("the optional has no value")}
		}
		return toJSON(v.GetValue(), room)
	case traits.Lister:
		return listToJSON(v, room)
	case traits.Mapper:
		return mapToJSON(v, room)
	}
	return nil, fmt.Errorf("the expression gives a %s, which JSON cannot hold", v.Type().TypeName())
}

func listToJSON(v traits.Lister, room *limit.Budget) (any, error) {
	list := []any{}
	for it := v.Iterator(); it.HasNext() == types.True; {
		item, err := toJSON(it.Next(), room)
		if err != nil {
			return nil, err
		}
		list = append(list, item)
	}
	return list, nil
}

func mapToJSON(v traits.Mapper, room *limit.Budget) (any, error) {
	object := map[string]any{}
	for it := v.Iterator(); it.HasNext() == types.True; {
		key := it.Next()
		name, ok := key.(types.String)
		if !ok {
			return nil, fmt.Errorf("the expression gives a map with a key of type %s, not string", key.Type().TypeName())
		}
		var err error
		if object[string(name)], err = toJSON(v.Get(key), room); err != nil {
			return nil, err
		}
	}
	return object, nil
}
