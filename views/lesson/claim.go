package lesson

import (
	"errors"
	"strings"
)

// claim is something that a point's words take for granted. The point fails unless it holds.
type claim struct {
	left, right phrase
	relation    string
}

func (p *point) addClaim(said phrase) error {
	for _, relation := range []string{"!=", "=", "~"} {
		if left, right, ok := strings.Cut(said.text, " "+relation+" "); ok {
			p.claims = append(p.claims, claim{phrase{said.line, collapseSpaces(left)}, phrase{said.line, collapseSpaces(right)}, relation})
			return nil
		}
	}
	return errors.New("check: needs two sides with =, != or ~ between them, and spaces around that")
}

func (c claim) verify(f *filler) {
	before := len(f.errs)
	left, right := f.fill(c.left), f.fill(c.right)
	switch {
	case len(f.errs) > before: // a side is not known
	case c.relation == "=" && left != right:
		f.fail(c.left.line, unexpected("%s is %s, not %s", c.left.text, left, right))
	case c.relation == "!=" && left == right:
		f.fail(c.left.line, unexpected("%s and %s are both %s", c.left.text, c.right.text, left))
	case c.relation == "~" && !strings.Contains(left, right):
		f.fail(c.left.line, unexpected("%s is %s, which lacks %s", c.left.text, left, right))
	}
}
