package transform

import (
	"cmp"
	"crypto/sha1" //nolint:gosec // Users ask for this digest by name.
	"crypto/sha256"
	"crypto/sha512"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"hash"
	"hash/adler32"
	"strconv"
	"strings"

	"github.com/function-versioned/function-versioned/input/v1beta1"
	"github.com/function-versioned/function-versioned/internal/base/fieldpath"
	"github.com/function-versioned/function-versioned/internal/base/limit"
	"github.com/function-versioned/function-versioned/internal/base/problem"
	"github.com/function-versioned/function-versioned/internal/base/value"
)

func (c *Compiler) text(in *v1beta1.StringTransform, at fieldpath.Path) step {
	switch c.typeOr(in.Type, "Format") {
	case "Format":
		return configured(c, in.Format, at, "fmt", func(format *string, at fieldpath.Path) step {
			f := c.Format(*format, 1, at)
			return func(v any, budget *limit.Budget) (any, error) { return f.Apply(budget.Left(), v) }
		})
	case "Convert":
		return configured(c, in.Convert, at, "convert", c.recode)
	case "TrimPrefix":
		return configured(c, in.Trim, at, "trim", c.trim(strings.TrimPrefix))
	case "TrimSuffix":
		return configured(c, in.Trim, at, "trim", c.trim(strings.TrimSuffix))
	case "Regexp":
		return configured(c, in.Regexp, at, "regexp", c.extract)
	case "Join":
		return configured(c, in.Join, at, "join", c.join)
	case "Replace":
		return configured(c, in.Replace, at, "replace", c.replace)
	}
	return c.unknown(at.Field("type"), "string type", in.Type, "Format", "Convert", "TrimPrefix", "TrimSuffix", "Regexp", "Join", "Replace")
}

func (c *Compiler) edit(change func(string) string) step {
	rules := c.Rules
	return func(v any, _ *limit.Budget) (any, error) { return change(rules.Text(v)), rules.checkPrintable(v) }
}

// checkPrintable accepts a list, because people format one with %q and then edit the text.
func (r *Rules) checkPrintable(v any) error {
	if !r.RefusesObjectsAsText {
		return nil
	}
	switch v := v.(type) {
	case nil, map[string]any:
		return fmt.Errorf("cannot use %s as text: convert it with ToJson first", value.TypeName(v))
	case []any:
		for _, item := range v {
			if err := r.checkPrintable(item); err != nil {
				return err
			}
		}
	}
	return nil
}

func (c *Compiler) trim(cut func(s, affix string) string) func(*string, fieldpath.Path) step {
	return func(affix *string, _ fieldpath.Path) step {
		return c.edit(func(s string) string { return cut(s, *affix) })
	}
}

func (c *Compiler) recode(name *string, at fieldpath.Path) step {
	switch text := c.Rules.Text; *name {
	case "ToUpper":
		return c.edit(strings.ToUpper)
	case "ToLower":
		return c.edit(strings.ToLower)
	case "ToBase64":
		return c.edit(func(s string) string { return base64.StdEncoding.EncodeToString([]byte(s)) })
	case "FromBase64":
		return func(v any, _ *limit.Budget) (any, error) {
			decoded, err := base64.StdEncoding.DecodeString(text(v))
			return string(decoded), err
		}
	case "ToJson":
		return func(v any, _ *limit.Budget) (any, error) {
			encoded, err := json.Marshal(v)
			return string(encoded), err
		}
	case "ToSha1":
		return digest(hexSum(sha1.New))
	case "ToSha256":
		return digest(hexSum(sha256.New))
	case "ToSha512":
		return digest(hexSum(sha512.New))
	case "ToAdler32":
		return digest(func(b []byte) string { return strconv.FormatUint(uint64(adler32.Checksum(b)), 10) })
	}
	return failing(c.Collector.FailWhenReachedf(at, "%s", problem.Unknown("conversion", *name,
		"ToUpper", "ToLower", "ToBase64", "FromBase64", "ToJson", "ToSha1", "ToSha256", "ToSha512", "ToAdler32")))
}

// Bytes returns a string as it is, and any other value as JSON.
func Bytes(v any) ([]byte, error) {
	if s, ok := v.(string); ok {
		return []byte(s), nil
	}
	return json.Marshal(v)
}

func digest(sum func([]byte) string) step {
	return func(v any, _ *limit.Budget) (any, error) {
		b, err := Bytes(v)
		return sum(b), err
	}
}

func hexSum(start func() hash.Hash) func([]byte) string {
	return func(b []byte) string {
		h := start()
		h.Write(b)
		return hex.EncodeToString(h.Sum(nil))
	}
}

func (c *Compiler) extract(in *v1beta1.StringRegexp, at fieldpath.Path) step {
	if in.Match == "" {
		_ = c.Collector.Rejectf(at, "match is required") // If it runs anyway, the empty pattern matches.
	}
	re, err := c.regexp(in.Match, at.Field("match"))
	if err != nil {
		return failing(err)
	}
	group, rules := in.Group, c.Rules
	if group < 0 && c.Rules.RefusesNegativeGroup {
		c.Collector.AlwaysRejectf(at.Field("group"), "the group is negative")
	} else if group < 0 || group > int64(re.NumSubexp()) {
		return failing(c.Collector.FailWhenReachedf(at.Field("group"), "the regular expression has no group %d", group))
	}
	return func(v any, budget *limit.Budget) (any, error) {
		s := rules.Text(v)
		if err := cmp.Or(rules.checkPrintable(v), re.chargeFor(s, budget)); err != nil {
			return nil, err
		}
		groups := re.FindStringSubmatch(s)
		if groups == nil {
			return nil, fmt.Errorf("the value does not match %q", re)
		}
		return groups[group], nil
	}
}

func (c *Compiler) join(in *v1beta1.StringJoin, _ fieldpath.Path) step {
	separator, rules := in.Separator, c.Rules
	return func(v any, budget *limit.Budget) (any, error) {
		list, ok := v.([]any)
		if !ok {
			return nil, fmt.Errorf("cannot join %s: it takes a list", value.TypeName(v))
		}
		if (len(list)-1)*len(separator) > budget.Left() {
			return nil, limit.ErrBytes
		}
		items := make([]string, len(list))
		for i, item := range list {
			items[i] = rules.Text(item)
		}
		return rules.Join(items, separator), rules.checkPrintable(v)
	}
}

func (c *Compiler) replace(in *v1beta1.StringReplace, at fieldpath.Path) step {
	if in.Search == "" {
		_ = c.Collector.Rejectf(at, "search is required") // If it runs anyway, it matches at every position.
	}
	search, with, rules := in.Search, in.Replace, c.Rules
	return func(v any, budget *limit.Budget) (any, error) {
		s := rules.Text(v)
		if strings.Count(s, search)*len(with) > budget.Left() {
			return nil, limit.ErrBytes
		}
		return strings.ReplaceAll(s, search, with), rules.checkPrintable(v)
	}
}
