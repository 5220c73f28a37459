package naming_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	gocmp "github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/function-versioned/function-versioned/input/v1beta1"
	"github.com/function-versioned/function-versioned/internal/base/problem"
	"github.com/function-versioned/function-versioned/internal/engine/naming"
	"github.com/function-versioned/function-versioned/internal/protocol/annotation"
	"github.com/function-versioned/function-versioned/internal/testutil/versiontest"
)

type (
	object    = map[string]any
	resources = map[string]object // By key.
	names     = map[string]string // By key.
)

// An input is written as words:
//
//	db           a template that composes a Thing
//	db:Bucket    a template that composes another kind
//	subnet[a,b]  a loop and its keys; [off] has a false condition, and [?] has no source
//	db>main      an entry of moved
type input struct {
	templates []naming.Template
	keys      map[string]string // Of each loop, as written.
	moves     []v1beta1.Move
}

func parse(text string) input {
	in := input{keys: map[string]string{}}
	for word := range strings.FieldsSeq(text) {
		if from, to, ok := strings.Cut(word, ">"); ok {
			in.moves = append(in.moves, v1beta1.Move{From: from, To: to})
			continue
		}
		word, kind, _ := strings.Cut(word, ":")
		name, keys, isLoop := strings.Cut(strings.TrimSuffix(word, "]"), "[")
		in.templates = append(in.templates, naming.Template{Name: name, Kind: cmp.Or(kind, "Thing"), IsLoop: isLoop})
		in.keys[name] = keys
	}
	return in
}

// compose uses the package as the engine does, and returns the desired resources.
func (in input) compose(observed resources) (resources, error) {
	var problems problem.Collector
	plan := naming.NewPlan(in.templates, in.moves, &problems)
	if err := problems.Rejections.Err(); err != nil {
		return nil, err
	}
	state := &fnv1.State{Resources: map[string]*fnv1.Resource{}}
	for key, r := range observed {
		state.Resources[key] = &fnv1.Resource{Resource: versiontest.Struct(r)}
	}
	index, err := plan.Resolve(&fnv1.RunFunctionRequest{Observed: state})
	var desired resources
	for again := true; again && err == nil; {
		if desired, err = in.runTemplates(index); err == nil {
			again, err = index.Recover()
		}
	}
	return desired, err
}

func (in input) runTemplates(index *naming.Index) (resources, error) {
	desired := resources{}
	for _, t := range in.templates {
		var claimed []string
		switch keys := in.keys[t.Name]; {
		case !t.IsLoop:
			claimed = []string{t.Name}
		case keys == "off":
			index.LoopIsOff(t.Name, func() map[string]bool { return map[string]bool{naming.ItemName(t.Name, "a"): true} })
		case keys == "?":
			index.LoopIsUndecided(t.Name)
		default:
			for key := range strings.SplitSeq(keys, ",") {
				claimed = append(claimed, naming.ItemName(t.Name, key))
			}
		}
		for _, name := range claimed {
			key, err := index.Claim(&t, name)
			if err != nil {
				return nil, err
			}
			desired[key] = object{"kind": t.Kind}
			if err := index.Marks(&t, name).Put(desired[key]); err != nil {
				return nil, err
			}
		}
	}
	return desired, index.CheckMoves()
}

func annotationOf(r object, key string) string {
	metadata, _ := r["metadata"].(object)
	annotations, _ := metadata["annotations"].(object)
	text, _ := annotations[key].(string)
	return text
}

// A history is the inputs that one XR runs, and how it ends.
type history struct {
	inputs []string
	want   names  // The name of each resource, by its key.
	fatal  string // Part of the last input's error, in place of want.
}

func (h history) check(t *testing.T, existing resources) {
	t.Helper()
	for i, text := range h.inputs {
		desired, err := parse(text).compose(existing)
		if h.fatal != "" && i == len(h.inputs)-1 {
			if err == nil || !strings.Contains(err.Error(), h.fatal) {
				t.Errorf("%s: got the error %v, want one with %q", text, err, h.fatal)
			}
			return
		}
		if err != nil {
			t.Fatalf("%s: %v", text, err)
		}
		existing = desired
	}
	got := names{}
	for key, r := range existing {
		got[key] = cmp.Or(annotationOf(r, annotation.Template), key)
	}
	if diff := gocmp.Diff(h.want, got, cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("the names by key (-want +got):\n%s", diff)
	}
}

func after(inputs ...string) history { return history{inputs: inputs} }

func (h history) has(want names) history { h.want = want; return h }

func (h history) fails(part string) history { h.fatal = part; return h }

func TestTemplates(t *testing.T) {
	for name, h := range map[string]history{
		"Renamed":            after("db", "main db>main").has(names{"db": "main"}),
		"RenamedWithNoEntry": after("db", "main").has(names{"main": "main"}),
		"Chain":              after("db", "writer db>main main>writer").has(names{"db": "writer"}),
		"EntryDropped":       after("db", "main db>main", "main").has(names{"db": "main"}),
		"Undone":             after("db", "main db>main", "db").has(names{"db": "db"}),
		"UndoneForANewXR":    after("main db>main", "main", "db").has(names{"main": "db"}),
		"BackAndForth":       after("db", "main db>main", "main", "db", "main").has(names{"db": "main"}),
		"RemovedLater":       after("main db>main", "cache").has(names{"cache": "cache"}),
		"OldNameOtherKind":   after("main db>main", "db:Bucket").has(names{"db": "db"}),
		"OldNameBeside":      after("main db>main", "main db", "db").has(names{"db": "db"}),
		"NameLikeAnItem": after("db[a] store", "db[a] main store>main", "db[a] db-main main>db-main", "db[a] main").
			has(names{"db-a": "db-a", "store": "main"}),

		"BothExist":       after("db main", "main db>main").fails("both exist"),
		"KeyIsTaken":      after("db", "main db>main", "main db").fails(`the resource that is now called "main"`),
		"TwoShareOldName": after("a db>a", "a b db>b", "db").fails("both exist"),
		"NamesReused":     after("b a>b", "b a c>a", "a c").fails("each other's names"),
		"StillATemplate":  after("db main db>main").fails("still a template"),
		"Circle":          after("db a>b b>a").fails("circle"),
	} {
		t.Run(name, func(t *testing.T) { h.check(t, nil) })
	}
}

func TestLoops(t *testing.T) {
	const (
		before = "net[x] private[a,b]"
		moved  = "net[x] net-private[a,b] private>net-private"
	)
	for name, h := range map[string]history{
		"TemplateToItem":        after("subnet", "subnet[a,b] subnet>subnet-a").has(names{"subnet": "subnet-a", "subnet-b": "subnet-b"}),
		"ItemBackToTemplate":    after("subnet[a] subnet>subnet-a", "subnet").has(names{"subnet-a": "subnet"}),
		"MovedItemRemoved":      after("subnet[a] subnet>subnet-a", "subnet[b] subnet>subnet-a").has(names{"subnet-b": "subnet-b"}),
		"LoopRemovedItemStays":  after("subnet[a,b] subnet>subnet-a", "subnet-a subnet>subnet-a").has(names{"subnet-a": "subnet-a"}),
		"NoSuchItem":            after("subnet", "subnet[b] subnet>subnet-a").fails("no such item"),
		"IntoALoopThatIsOff":    after("subnet", "subnet[off] subnet>subnet-a").has(nil),
		"OnlyASimilarLoopIsOff": after("db", "net[off] net-private[b] db>net-private-a").fails("no such item"),

		"WholeLoop":         after(before, moved).has(names{"net-x": "net-x", "private-a": "net-private-a", "private-b": "net-private-b"}),
		"WholeLoopAndBack":  after(before, moved, before).has(names{"net-x": "net-x", "private-a": "private-a", "private-b": "private-b"}),
		"BackForANewXR":     after(moved, before).has(names{"net-x": "net-x", "net-private-a": "private-a", "net-private-b": "private-b"}),
		"WholeLoopIsOff":    after(before, "net[x] net-private[off] private>net-private").has(names{"net-x": "net-x"}),
		"WholeLoopLacksKey": after(before, "net[x] net-private[a] private>net-private").fails(`no place for the resource "private-b"`),
		"WholeLoopNoSource": after(before, "net[x] net-private[?] private>net-private").fails("no place for"),
		"BackWithNoSource":  after(moved, "net[x] private[?]").fails("whose source is not set"),
		"UnrelatedLoopName": after("private[a]", "internal[a] private>internal").fails("neither a template nor an item"),

		"OneItemToTemplate":  after("subnet[a]", "net subnet>net").has(names{"subnet-a": "net"}),
		"TwoItemsToTemplate": after("subnet[a,b]", "net subnet>net").fails("both exist"),
		"TemplateExists":     after("subnet[a] net", "net subnet>net").fails("no place for"),
		"BackToOneItem":      after("net subnet>net", "subnet[a]").has(names{"net": "subnet-a"}),
		"BackToTwoItems":     after("net subnet>net", "subnet[a,b]").fails("a loop that is back"),
	} {
		t.Run(name, func(t *testing.T) { h.check(t, nil) })
	}
}

// testdata/released.json holds the resources that release 6fa7dfd answered with, after the inputs that each is filed under.
func TestAnnotationsOfTheFirstRelease(t *testing.T) {
	text, err := os.ReadFile("testdata/released.json")
	if err != nil {
		t.Fatal(err)
	}
	var released map[string]resources
	if err := json.Unmarshal(text, &released); err != nil {
		t.Fatal(err)
	}
	const twice, looped = "db; main db>main; writer main>writer", "subnet; subnet[a,b] subnet>subnet-a"
	for name, tc := range map[string]struct {
		stored string
		history
	}{
		"AtRest":         {twice, after("writer").has(names{"db": "writer"})},
		"BackOnce":       {twice, after("main").has(names{"db": "main"})},
		"BackAndForth":   {twice, after("db", "main", "db", "writer").has(names{"db": "writer"})},
		"NameLikeAnItem": {twice, after("x[a] x-db writer>x-db", "x[a] main").has(names{"db": "main", "x-a": "x-a"})},
		"CreatedRenamed": {"main db>main", after("main db>main", "db").has(names{"main": "db"})},
		"ItemAtRest":     {looped, after("subnet[a,b]").has(names{"subnet": "subnet-a", "subnet-b": "subnet-b"})},
		"WholeLoop": {
			"private[a]", after("net[x] net-private[a] private>net-private").has(names{"net-x": "net-x", "private-a": "net-private-a"}),
		},
	} {
		t.Run(name, func(t *testing.T) {
			if len(released[tc.stored]) == 0 {
				t.Fatalf("nothing is filed under %q", tc.stored)
			}
			tc.check(t, released[tc.stored])
		})
	}
}

func TestAliasesAreBounded(t *testing.T) {
	var text strings.Builder
	for i := range 1000 {
		fmt.Fprintf(&text, "old-name-%d>db ", i)
	}
	desired, err := parse(text.String() + "db").compose(nil)
	if err != nil {
		t.Fatal(err)
	}
	if aliases := annotationOf(desired["db"], annotation.Aliases); !strings.HasPrefix(aliases, `["old-name-0",`) || len(aliases) > 2100 {
		t.Errorf("want about 2 KiB of aliases, got %s", aliases)
	}
}
