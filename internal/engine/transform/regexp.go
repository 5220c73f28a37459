package transform

import (
	"regexp"
	"regexp/syntax"

	"github.com/function-versioned/function-versioned/internal/base/fieldpath"
	"github.com/function-versioned/function-versioned/internal/base/limit"
)

type matcher struct {
	*regexp.Regexp
	instructions int
}

// chargeFor counts the worst case of a match against the budget: every instruction runs for every byte.
func (m *matcher) chargeFor(text string, budget *limit.Budget) error {
	return budget.Scan(len(text) * m.instructions)
}

func (c *Compiler) regexp(pattern string, at fieldpath.Path) (*matcher, error) {
	if re, ok := c.regexps[pattern]; ok {
		return re, nil
	}
	if c.Weight > limit.CodeWeight {
		return nil, limit.ErrCodeWeight // It was reported when the limit was first exceeded.
	}
	const parserBytes = 128 // For each byte of a pattern.
	if err := c.Meter.Use(parserBytes * len(pattern)); err != nil {
		return nil, err
	}
	parsed, err := syntax.Parse(pattern, syntax.Perl)
	if err != nil {
		return nil, c.Collector.Rejectf(at, "%v", err)
	}
	weight := limit.RegexpBytes(parsed)
	if c.Weight += weight; c.Weight > limit.CodeWeight {
		c.Collector.AlwaysRejectf(at, "%v", limit.ErrCodeWeight)
		return nil, limit.ErrCodeWeight
	}
	if err := c.Meter.Reserve(weight); err != nil {
		return nil, err
	}
	re, err := regexp.Compile(pattern)
	if err != nil {
		return nil, c.Collector.Rejectf(at, "%v", err)
	}
	if c.regexps == nil {
		c.regexps = map[string]*matcher{}
	}
	c.regexps[pattern] = &matcher{Regexp: re, instructions: limit.RegexpSize(parsed, 1, 0)}
	return c.regexps[pattern], nil
}
