package linker

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
)

// objects reads "OWNER/NAME WORD..." lines. A word is a flag, a =strong or ~weak definition, or a use.
func objects(lines ...string) []*Object {
	var all []*Object
	for _, line := range lines {
		fields := strings.Fields(line)
		o := &Object{Name: fields[0]}
		o.Owner, _, _ = strings.Cut(o.Name, "/")
		for _, word := range fields[1:] {
			switch word[0] {
			case '=':
				o.Strong = append(o.Strong, word[1:])
			case '~':
				o.Weak = append(o.Weak, word[1:])
			case '-':
				o.IsLazy, o.IsShared, o.IsSystem = word == "-lazy", word == "-shared", word == "-system"
			default:
				o.Uses = append(o.Uses, word)
			}
		}
		all = append(all, o)
	}
	return all
}

func TestResolve(t *testing.T) {
	for _, c := range []struct {
		name    string
		objects []*Object
		// Each outcome is the winner for f, the undefined symbols, and the number of duplicates.
		lld, gold string
	}{
		{"a provider after its referrer", objects("a f", "b -lazy =f"), "b [] 0", "b [] 0"},
		{"a provider before its referrer", objects("b -lazy =f", "a f"), "b [] 0", "- [f] 0"},
		{"alwayslink before its referrer", objects("b =f", "a f"), "b [] 0", "b [] 0"},
		{"any order within a library", objects("a g", "b/1 -lazy =f", "b/2 -lazy =g f"), "b/1 [] 0", "b/1 [] 0"},
		{"an object that is left out needs nothing", objects("a", "b -lazy =f g"), "- [] 0", "- [] 0"},
		{"the first archive wins", objects("a f", "b -lazy ~f", "c -lazy =f"), "b [] 0", "b [] 0"},
		{"strong beats weak", objects("a ~f", "b =f"), "b [] 0", "b [] 0"},
		{"two strong definitions", objects("a =f g", "b -lazy =f =g"), "a [] 1", "a [] 1"},
		{"an object beats a shared one", objects("a -shared =f", "b =f", "c -shared =f"), "b [] 0", "b [] 0"},
		{"system libraries come last", objects("c -system =f =g", "a f g h", "b -lazy =f"), "b [h] 0", "b [h] 0"},
	} {
		for orderMatters, want := range map[bool]string{false: c.lld, true: c.gold} {
			r, winner := Resolve(c.objects, orderMatters), "-"
			if r.Bound["f"] != nil {
				winner = r.Bound["f"].Name
			}
			if got := fmt.Sprintf("%s %v %d", winner, slices.Sorted(maps.Keys(r.Undefined)), len(r.Duplicates)); got != want {
				t.Errorf("%s, order matters: %v: got %s, want %s", c.name, orderMatters, got, want)
			}
		}
	}
}
