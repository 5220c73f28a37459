package edition

import (
	"encoding/hex"

	"google.golang.org/protobuf/types/known/structpb"

	"github.com/function-versioned/function-versioned/internal/base/cache"
	"github.com/function-versioned/function-versioned/internal/protocol/wire"
)

// Content returns an input as a logic version is to see it, without the dispatcher's fields.
func Content(input *structpb.Struct) *structpb.Struct { return wire.Sorted(input, Directives()...) }

func digestOf(content *structpb.Struct) string {
	sum := wire.Sum256(content)
	return hex.EncodeToString(sum[:digestBytes])
}

// Read returns the edition that an input is under a logic version. It has no Revision. All XRs of a Composition send the same
// input, so its content and digest are cached.
func Read(version string, input *structpb.Struct) Edition {
	c := contentOf(input)
	return Edition{Source: Source{Name: Name(version + "@" + c.digest)}, Input: c.content}
}

type digested struct {
	content *structpb.Struct
	digest  string
}

func contentOf(input *structpb.Struct) digested {
	compute := func() digested {
		content := Content(input)
		return digested{content, digestOf(content)}
	}
	// The content of an ordinary Struct shares memory with its request, so it cannot be kept.
	const largestCached = 2 << 20
	size := wire.Read(input).EncodedBytes()
	if size == 0 || size > largestCached {
		return compute()
	}
	key := cache.NewKey("content ")
	defer key.Release()
	key.Bytes = wire.Read(input).AppendCanonical(key.Bytes)
	if cached, ok := cache.Programs.Get(key.Bytes); ok {
		return cached.(digested) //nolint:forcetypeassert // Only this function makes keys with that prefix.
	}
	c := compute()
	cache.Programs.Add(key.Bytes, c, size)
	return c
}
