// Package tracetest makes up event data for tests. It works by reflection, so a
// new field is covered at once, and so that package trace can use it too.
package tracetest

import (
	"reflect"

	"pgregory.net/rapid"
)

// names are words that events give a meaning to, and some hostile ones.
var names = []string{"", "a", "dlopen", "dlclose", "found", "program", "b\xff\x1b[0m\"\\\n```", "日本\u202e"}

// Fill makes every field of a struct non-zero.
func Fill(pointer any) { fill(reflect.ValueOf(pointer).Elem(), func() uint64 { return 1 }) }

// Draw gives every field of a struct a random value. Numbers are mostly small,
// so that IDs and addresses often meet.
func Draw(t *rapid.T, pointer any) {
	numbers := rapid.OneOf(rapid.Uint64Range(0, 3), rapid.Uint64Range(0, 7), rapid.Uint64())
	fill(reflect.ValueOf(pointer).Elem(), func() uint64 { return numbers.Draw(t, "n") })
}

func fill(v reflect.Value, next func() uint64) {
	switch v.Kind() {
	case reflect.String:
		v.SetString(names[next()%uint64(len(names))])
	case reflect.Bool:
		v.SetBool(next()%2 == 1)
	case reflect.Pointer:
		if next()%2 == 1 {
			v.Set(reflect.New(v.Type().Elem()))
			fill(v.Elem(), next)
		}
	case reflect.Slice:
		for range next() % 3 {
			v.Set(reflect.Append(v, reflect.Zero(v.Type().Elem())))
			fill(v.Index(v.Len()-1), next)
		}
	case reflect.Struct:
		for _, field := range v.Fields() {
			fill(field, next)
		}
	default:
		v.Set(reflect.ValueOf(next()).Convert(v.Type()))
	}
}
